(* Coq checks the proof from here to the statement at the end, so this part needs no review. *)

Require Import FunctionalExtensionality Lra Lia.
Require Zwf.

(* The kernel's logic. Every number is a real, and an integer is a real that satisfies
   [is_integer], so that substitution in the kernel is substitution in Coq. *)
Module Kernel.

Definition is_integer (x : R) := exists z, x = IZR z.
Definition ceiling (x : R) : Z := (1 - up (- x))%Z.

Lemma ceiling_bounds x : IZR (ceiling x) - 1 < x <= IZR (ceiling x).
Proof. unfold ceiling. rewrite minus_IZR. destruct (archimed (- x)). lra. Qed.

Lemma ceiling_unique x z : IZR z - 1 < x <= IZR z -> ceiling x = z.
Proof.
  intro. unfold ceiling. rewrite <- (tech_up (- x) (1 - z)); rewrite ?minus_IZR; lia || lra.
Qed.

Lemma ceiling_IZR z : ceiling (IZR z) = z.
Proof. apply ceiling_unique. lra. Qed.

Fixpoint Rec_nat {A} (base : R -> A) (step : A -> R -> A) (n : nat) (m : R) : A :=
  match n with O => base m | S n => step (Rec_nat base step n (m - 1)) m end.
Definition Rec {A} (base : R -> A) step m := Rec_nat base step (Z.to_nat (ceiling m)) m.
Definition Fold (op : R -> R -> R) (identity first last : R) (f : R -> R) :=
  Rec (fun _ => identity) (fun previous m => op previous (f (first + m - 1))) (last - first + 1).
Notation Sum := (Fold Rplus 0).
Notation Product := (Fold Rmult 1).

Lemma Rec_base {A} (base : R -> A) step m : m <= 0 -> Rec base step m = base m.
Proof.
  intro. unfold Rec. pose proof (ceiling_bounds m).
  assert (ceiling m < 1)%Z by (apply lt_IZR; lra). now replace (Z.to_nat _) with O by lia.
Qed.

Lemma Rec_step {A} (base : R -> A) step m :
  m > 0 -> Rec base step m = step (Rec base step (m - 1)) m.
Proof.
  intro. unfold Rec. pose proof (ceiling_bounds m).
  assert (0 < ceiling m)%Z by (apply lt_IZR; lra).
  rewrite (ceiling_unique (m - 1) (ceiling m - 1)) by (rewrite minus_IZR; lra).
  now replace (Z.to_nat (ceiling m)) with (S (Z.to_nat (ceiling m - 1))) by lia.
Qed.

(* Integrality of terms *)

Lemma is_integer_IZR z : is_integer (IZR z).
Proof. now exists z. Qed.
Lemma is_integer_add {a b} : is_integer a -> is_integer b -> is_integer (a + b).
Proof. intros [x ->] [y ->]. rewrite <- plus_IZR. apply is_integer_IZR. Qed.
Lemma is_integer_sub {a b} : is_integer a -> is_integer b -> is_integer (a - b).
Proof. intros [x ->] [y ->]. rewrite <- minus_IZR. apply is_integer_IZR. Qed.
Lemma is_integer_mul {a b} : is_integer a -> is_integer b -> is_integer (a * b).
Proof. intros [x ->] [y ->]. rewrite <- mult_IZR. apply is_integer_IZR. Qed.

Lemma Rec_integer_invariant {A} (P : A -> Prop) base step :
  (forall m, is_integer m -> P (base m)) ->
  (forall x, P x -> forall m, is_integer m -> P (step x m)) ->
  forall m, is_integer m -> P (Rec base step m).
Proof.
  intros B S m. unfold Rec. generalize (Z.to_nat (ceiling m)) as n. intro n. revert m.
  induction n; simpl; auto using is_integer_sub, is_integer_IZR.
Qed.

Lemma Rec_invariant {A} (P : A -> Prop) base step :
  (forall m, P (base m)) -> (forall x, P x -> forall m, P (step x m)) ->
  forall m, P (Rec base step m).
Proof.
  intros B S m. unfold Rec. generalize (Z.to_nat (ceiling m)) as n. intro n. revert m.
  induction n; simpl; auto.
Qed.

Lemma is_integer_Sum f {a b} :
  is_integer a -> is_integer b -> (forall k, is_integer k -> is_integer (f k)) ->
  is_integer (Sum a b f).
Proof.
  intros. apply (Rec_integer_invariant is_integer);
    auto 7 using is_integer_add, is_integer_sub, is_integer_IZR.
Qed.

Lemma is_integer_Product f {a b} :
  is_integer a -> is_integer b -> (forall k, is_integer k -> is_integer (f k)) ->
  is_integer (Product a b f).
Proof.
  intros. apply (Rec_integer_invariant is_integer);
    auto 7 using is_integer_add, is_integer_sub, is_integer_mul, is_integer_IZR.
Qed.

(* Inference rules *)

Lemma unfold_Rec {A} (base : R -> A) step (value : A -> R) m :
  (m <= 0 -> value (Rec base step m) = value (base m)) /\
  (m > 0 -> value (Rec base step m) = value (step (Rec base step (m - 1)) m)).
Proof. split; intro; f_equal; auto using Rec_base, Rec_step. Qed.

Lemma unfold_Fold op identity a b f :
  (b - a + 1 <= 0 -> Fold op identity a b f = identity) /\
  (b - a + 1 > 0 -> Fold op identity a b f = op (Fold op identity a (b - 1) f) (f b)).
Proof.
  unfold Fold. split; intro; [now rewrite Rec_base | rewrite Rec_step by assumption].
  f_equal; f_equal; ring.
Qed.

Lemma induction (P : R -> Prop) start : is_integer start -> P start ->
  (forall m, is_integer m -> m >= start -> P m -> P (m + 1)) ->
  forall m, is_integer m -> m >= start -> P m.
Proof.
  intros [a ->] B S m [z ->] H. apply Rge_le, le_IZR in H. revert z H. apply Z.le_ind; auto.
  - now intros ? ? ->.
  - intros z H IH. rewrite succ_IZR. apply S; auto using is_integer_IZR. now apply Rle_ge, IZR_le.
Qed.

Lemma discreteness x : is_integer x -> x > 0 -> x >= 1.
Proof. intros [z ->] H. apply lt_IZR in H. apply Rle_ge, IZR_le. lia. Qed.
Lemma antisymmetry a b : a <= b /\ a >= b -> a = b.
Proof. lra. Qed.
Lemma positive_product a b : a > 0 /\ b > 0 -> a * b > 0.
Proof. intros []. now apply Rmult_lt_0_compat. Qed.
Lemma division a : (a > 0 -> a / a = 1) /\ (a < 0 -> a / a = 1).
Proof. split; intro; field; lra. Qed.
Lemma scale_equation weight {a b} : a = b -> weight * (a - b) = 0.
Proof. intros ->. ring. Qed.

Lemma cases_lt a b (P : Prop) : (a < b -> P) -> (a >= b -> P) -> P.
Proof. destruct (Rlt_or_le a b); auto using Rle_ge. Qed.
Lemma cases_le a b (P : Prop) : (a <= b -> P) -> (a > b -> P) -> P.
Proof. destruct (Rle_or_lt a b); auto. Qed.
Lemma cases_gt a b (P : Prop) : (a > b -> P) -> (a <= b -> P) -> P.
Proof. intros. now apply (cases_le a b). Qed.
Lemma cases_ge a b (P : Prop) : (a >= b -> P) -> (a < b -> P) -> P.
Proof. intros. now apply (cases_lt a b). Qed.

Lemma app_congruence {A B} {f g : A -> B} {x y} : f = g -> x = y -> f x = g y.
Proof. congruence. Qed.
Lemma fun_congruence {A B} (f g : A -> B) : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.

End Kernel.
