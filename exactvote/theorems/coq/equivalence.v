(* Equivalence lemmas: each construct of a printed statement equals its encoding in the kernel's
   logic. A primed name denotes the encoded form. *)
Module Equiv.
Import Kernel.

Lemma constant (x : R) : x = x.
Proof. reflexivity. Qed.

Section Arithmetic.
Context {x y x' y' : R} (X : x = x') (Y : y = y') {a b : Z} {a' b' : R}.
Context (A : IZR a = a') (B : IZR b = b').

Lemma R_add : x + y = x' + y'. Proof. now rewrite X, Y. Qed.
Lemma R_sub : x - y = x' - y'. Proof. now rewrite X, Y. Qed.
Lemma R_mul : x * y = x' * y'. Proof. now rewrite X, Y. Qed.
Lemma R_div : x / y = x' / y'. Proof. now rewrite X, Y. Qed.
Lemma R_opp : - x = -1 * x'. Proof. rewrite X. ring. Qed.
Lemma Z_add : IZR (a + b) = a' + b'. Proof. now rewrite plus_IZR, A, B. Qed.
Lemma Z_sub : IZR (a - b) = a' - b'. Proof. now rewrite minus_IZR, A, B. Qed.
Lemma Z_mul : IZR (a * b) = a' * b'. Proof. now rewrite mult_IZR, A, B. Qed.
Lemma Z_opp : IZR (- a) = -1 * a'. Proof. rewrite opp_IZR, A. ring. Qed.
End Arithmetic.

(* Recursions, sums and products *)

Lemma recursion_Rec {A A'} (P : A -> A' -> Prop) {base base' step step'} :
  (forall m m', IZR m = m' -> P (base m) (base' m')) ->
  (forall x x', P x x' -> forall m m', IZR m = m' -> P (step x m) (step' x' m')) ->
  forall m m', IZR m = m' -> P (recursion base step m) (Rec base' step' m').
Proof.
  intros B S m _ <-. unfold recursion, Rec. rewrite ceiling_IZR.
  generalize (Z.to_nat m) as n. intro n. revert m.
  induction n; intro; simpl; rewrite <- ?minus_IZR; auto.
Qed.

Lemma if_Rec {T A} (to_real : T -> R) (value : A -> R) base step {m m' x y} :
  m = m' -> to_real x = value (base m') -> to_real y = value (step (base m') m') ->
  (forall a b, step a = step b) ->
  to_real (if Rle_dec m 0 then x else y) = value (Rec base step m').
Proof.
  intros -> X Y S. destruct Rle_dec; [now rewrite Rec_base | rewrite Rec_step by lra].
  now rewrite (S _ (base m')).
Qed.

Section Folds.
Context {a b : Z} {a' b' : R} (A : IZR a = a') (B : IZR b = b').

Lemma fold_Fold {T} (to_real : T -> R) op op' identity f f' :
  (forall x y, to_real (op x y) = op' (to_real x) (to_real y)) ->
  (forall k k', IZR k = k' -> to_real (f k) = f' k') ->
  to_real (fold op identity a b f) = Fold op' (to_real identity) a' b' f'.
Proof.
  intros O F. apply (recursion_Rec (fun x x' => to_real x = x')); auto using Z_add, Z_sub.
  intros x _ <- m m' M. rewrite O. f_equal. auto using Z_add, Z_sub.
Qed.

Lemma R_sum {f f'} : (forall k k', IZR k = k' -> f k = f' k') -> fold Rplus 0 a b f = Sum a' b' f'.
Proof. now apply (fold_Fold (fun x => x)). Qed.
Lemma R_prod {f f'} :
  (forall k k', IZR k = k' -> f k = f' k') -> fold Rmult 1 a b f = Product a' b' f'.
Proof. now apply (fold_Fold (fun x => x)). Qed.
Lemma Z_sum {f f'} :
  (forall k k', IZR k = k' -> IZR (f k) = f' k') -> IZR (fold Z.add 0%Z a b f) = Sum a' b' f'.
Proof. apply (fold_Fold IZR), plus_IZR. Qed.
Lemma Z_prod {f f'} :
  (forall k k', IZR k = k' -> IZR (f k) = f' k') -> IZR (fold Z.mul 1%Z a b f) = Product a' b' f'.
Proof. apply (fold_Fold IZR), mult_IZR. Qed.
End Folds.

(* The standard functions: the kernel's definitions, then their equivalence lemmas *)

Definition nonpositive' := Rec (fun _ => 1) (fun _ _ => 0).
Definition at_least' x y := nonpositive' (y - x).
Definition exactly' a b := at_least' a b - at_least' a (b + 1).
Definition abs' x := x - 2 * nonpositive' x * x.
Definition min' x y := x + at_least' x y * (y - x).
Definition max' x y := y + at_least' x y * (x - y).
Definition nat_power' := Rec (fun _ _ : R => 1) (fun previous _ x => x * previous x).
Definition power' :=
  Rec (fun m x => nat_power' (-1 * m) (1 / x)) (fun previous _ x => x * previous x).
Definition pascal' (previous : R -> R) (_ b : R) := previous b + previous (b - 1).
Definition binomial' := Rec (fun _ b => exactly' b 0) pascal'.
Definition sign' := Rec (fun _ => 1) (fun previous _ => -1 * previous).
Definition choose' := Rec (fun a b =>
  exactly' b 0 + at_least' (-1) a * at_least' b 1 * sign' b * binomial' (b - a - 1) b) pascal'.
Definition ceil_div' := Rec (fun _ _ : R => 0) (fun previous m d =>
  previous d + nonpositive' (d * previous d + 1 - m)).
Definition floor' m d := ceil_div' (m - d + 1) d - ceil_div' (-1 * m) d.

Lemma nonpositive_spec x : x <= 0 /\ nonpositive' x = 1 \/ x > 0 /\ nonpositive' x = 0.
Proof.
  unfold nonpositive'. destruct (Rle_or_lt x 0); [rewrite Rec_base | rewrite Rec_step]; lra.
Qed.

Ltac case_sign x := destruct (nonpositive_spec x) as [[? ->]|[? ->]].

Lemma Z_at_least {x y x' y'} : x = x' -> y = y' -> IZR (at_least x y) = at_least' x' y'.
Proof. intros <- <-. unfold at_least, at_least'. case_sign (y - x); destruct Rle_dec; lra. Qed.
Lemma R_abs {x x'} : x = x' -> Rabs x = abs' x'.
Proof. intros <-. unfold Rabs, abs'. case_sign x; destruct Rcase_abs; lra. Qed.
Lemma R_min {x y x' y'} : x = x' -> y = y' -> Rmin x y = min' x' y'.
Proof. intros <- <-. unfold Rmin, min', at_least'. case_sign (y - x); destruct Rle_dec; lra. Qed.
Lemma R_max {x y x' y'} : x = x' -> y = y' -> Rmax x y = max' x' y'.
Proof. intros <- <-. unfold Rmax, max', at_least'. case_sign (y - x); destruct Rle_dec; lra. Qed.

Lemma at_least_spec (a b : Z) : at_least' a b = IZR (if b <=? a then 1 else 0)%Z.
Proof.
  unfold at_least'. case_sign (b - a); destruct (Z.leb_spec b a) as [L%IZR_le|L%IZR_lt]; lra.
Qed.

Lemma Z_abs {a a'} : IZR a = a' -> IZR (Z.abs a) = abs' a'.
Proof. intro. rewrite abs_IZR. now apply R_abs. Qed.
Lemma Z_min {a b a' b'} : IZR a = a' -> IZR b = b' -> IZR (Z.min a b) = min' a' b'.
Proof.
  intros <- <-. unfold min'. rewrite at_least_spec, <- minus_IZR, <- mult_IZR, <- plus_IZR.
  f_equal. destruct (Z.leb_spec b a); lia.
Qed.
Lemma Z_max {a b a' b'} : IZR a = a' -> IZR b = b' -> IZR (Z.max a b) = max' a' b'.
Proof.
  intros <- <-. unfold max'. rewrite at_least_spec, <- minus_IZR, <- mult_IZR, <- plus_IZR.
  f_equal. destruct (Z.leb_spec b a); lia.
Qed.
Lemma Z_exactly {a b a' b'} : IZR a = a' -> IZR b = b' -> IZR (exactly a b) = exactly' a' b'.
Proof.
  intros <- <-. unfold exactly, exactly'. rewrite <- plus_IZR, !at_least_spec, <- minus_IZR.
  f_equal. destruct Z.eq_dec, (Z.leb_spec b a), (Z.leb_spec (b + 1) a); lia.
Qed.

Lemma Rec_nat_induction {A} (P : nat -> A -> Prop) base step :
  P O (base 0) -> (forall n x m, P n x -> P (S n) (step x m)) ->
  forall n, P n (Rec base step (IZR (Z.of_nat n))).
Proof.
  intros B S n. induction n as [|n IH].
  - rewrite Rec_base; simpl; trivial; lra.
  - rewrite Rec_step by (apply IZR_lt; lia). apply S.
    rewrite <- minus_IZR. now replace (_ - 1)%Z with (Z.of_nat n) by lia.
Qed.

Lemma R_powerRZ {m m' x x'} : IZR m = m' -> x = x' -> powerRZ x m = power' m' x'.
Proof.
  assert (powers : forall base, (forall x, base 0 x = 1) -> forall n x,
    Rec base (fun previous _ x => x * previous x) (IZR (Z.of_nat n)) x = x ^ n).
  { intros base B. apply (Rec_nat_induction (fun n f => forall x, f x = x ^ n)); trivial.
    intros n f _ IH y. now rewrite IH. }
  intros <- <-. unfold power', nat_power'. destruct (Z_le_gt_dec m 0) as [L|L].
  - rewrite Rec_base, <- mult_IZR by now apply IZR_le.
    replace m with (- Z.of_nat (Z.to_nat (-1 * m)))%Z at 1 by lia.
    rewrite negative_power_is_pow, <- (powers (fun _ _ => 1)), Z2Nat.id; trivial; lia.
  - rewrite <- (Z2Nat.id m), power_is_pow, powers; trivial; try lia.
    intro. rewrite Rec_base; lra.
Qed.

Lemma R_pow n {x x'} : x = x' -> x ^ n = power' (IZR (Z.of_nat n)) x'.
Proof. intro. rewrite <- power_is_pow. now apply R_powerRZ. Qed.

Lemma Z_choose {a b a' b'} : IZR a = a' -> IZR b = b' -> IZR (choose a b) = choose' a' b'.
Proof.
  assert (rows : forall base, (forall k : Z, base 0 (IZR k) = exactly' k 0) -> forall n k,
    Rec base pascal' (IZR (Z.of_nat n)) (IZR k) = IZR (pascal n k)).
  { intros base B. apply (Rec_nat_induction (fun n f => forall k, f (IZR k) = IZR (pascal n k))).
    - intro. rewrite B. symmetry. now apply Z_exactly.
    - intros n f m IH k. unfold pascal'. now rewrite <- minus_IZR, !IH, <- plus_IZR. }
  assert (signs : forall n, sign' (IZR (Z.of_nat n)) = IZR ((-1) ^ Z.of_nat n)).
  { apply (Rec_nat_induction (fun n x => x = IZR ((-1) ^ Z.of_nat n))); trivial.
    intros n _ _ ->. now rewrite <- !pow_IZR. }
  intros <- <-. unfold choose, choose'. destruct (Z.leb_spec 0 a).
  - rewrite <- (Z2Nat.id a), rows, Nat2Z.id; trivial.
    intro. rewrite at_least_spec. simpl. ring.
  - rewrite Rec_base by (apply IZR_le; lia).
    rewrite <- (Z_exactly (constant b) (constant 0)), !at_least_spec. unfold exactly.
    destruct (Z.leb_spec a (-1)), (Z.leb_spec 1 b), Z.eq_dec as [->|]; try lia.
    + unfold binomial'.
      rewrite <- !minus_IZR, <- (Z2Nat.id (b - a - 1)), rows, Nat2Z.id by (trivial; lia).
      rewrite <- (Z2Nat.id b), signs, mult_IZR by lia. ring.
    + rewrite mult_IZR, <- choose_is_pascal, (choose_is_C _ 0) by lia.
      unfold Binomial.C. rewrite Nat.sub_0_r. simpl. field. apply INR_fact_neq_0.
    + rewrite Z.pow_neg_r by lia. simpl. ring.
Qed.

Lemma ceil_div_spec (d : positive) (m : Z) : exists k : Z, ceil_div' m (Zpos d) = k /\
  (m <= 0 /\ k = 0 \/ m > 0 /\ Zpos d * k - Zpos d < m <= Zpos d * k)%Z.
Proof.
  unfold ceil_div'. induction m as [m IH] using (well_founded_ind (Zwf.Zwf_well_founded 0)).
  destruct (Z_le_gt_dec m 0).
  - exists 0%Z. rewrite Rec_base by now apply IZR_le. auto.
  - rewrite Rec_step, <- minus_IZR by (apply IZR_lt; lia).
    destruct (IH (m - 1)%Z) as [k [-> K]]; [split; lia|].
    rewrite <- mult_IZR, <- plus_IZR. fold (at_least' m (Zpos d * k + 1)%Z).
    rewrite at_least_spec, <- plus_IZR. eexists. split; [reflexivity|].
    destruct (Z.leb_spec (Zpos d * k + 1) m); lia.
Qed.

Lemma Z_div d {a a'} : IZR a = a' -> IZR (Z.div a (Zpos d)) = floor' a' (Zpos d).
Proof.
  intros <-. unfold floor'. rewrite <- minus_IZR, <- plus_IZR, <- mult_IZR.
  destruct (ceil_div_spec d (a - Zpos d + 1)) as [k [-> K]], (ceil_div_spec d (-1 * a))
    as [l [-> L]].
  rewrite <- minus_IZR. f_equal. symmetry. apply Z.div_unique with (a - Zpos d * (k - l))%Z; lia.
Qed.

Lemma Z_modulo d {a a'} :
  IZR a = a' -> IZR (Z.modulo a (Zpos d)) = a' - Zpos d * floor' a' (Zpos d).
Proof. intro A. rewrite Z.mod_eq by lia. auto using Z_sub, Z_mul, Z_div. Qed.

(* Formulas. Encoded formulas are stable under double negation, so [disjunction] does not need
   the excluded middle. *)

Inductive stable_iff (P P' : Prop) : Prop :=
  StableIff : (P <-> P') -> (~ ~ P' -> P') -> stable_iff P P'.

Lemma transfer {P P'} : stable_iff P P' -> P' -> P.
Proof. intros []. tauto. Qed.

Section Comparisons.
Context {x y x' y' : R} (X : x = x') (Y : y = y') {a b : Z} {a' b' : R}.
Context (A : IZR a = a') (B : IZR b = b').

Lemma R_lt : stable_iff (x < y) (x' < y'). Proof. rewrite X, Y. split; lra. Qed.
Lemma R_le : stable_iff (x <= y) (x' <= y'). Proof. rewrite X, Y. split; lra. Qed.
Lemma R_eq : stable_iff (x = y) (x' = y'). Proof. rewrite X, Y. split; lra. Qed.
Lemma R_ge : stable_iff (x >= y) (x' >= y'). Proof. rewrite X, Y. split; lra. Qed.
Lemma R_gt : stable_iff (x > y) (x' > y'). Proof. rewrite X, Y. split; lra. Qed.

Ltac solve_comparison :=
  rewrite <- A, <- B; clear; split; [|lra];
  destruct (Z.lt_total a b) as [L|[->|L]]; try pose proof (IZR_lt _ _ L);
  split; intro; first [lia | exfalso; lra | lra].
Lemma Z_lt : stable_iff (a < b)%Z (a' < b'). Proof. solve_comparison. Qed.
Lemma Z_le : stable_iff (a <= b)%Z (a' <= b'). Proof. solve_comparison. Qed.
Lemma Z_eq : stable_iff (a = b) (a' = b'). Proof. solve_comparison. Qed.
Lemma Z_ge : stable_iff (a >= b)%Z (a' >= b'). Proof. solve_comparison. Qed.
Lemma Z_gt : stable_iff (a > b)%Z (a' > b'). Proof. solve_comparison. Qed.
End Comparisons.

Lemma truth : stable_iff True True. Proof. split; tauto. Qed.
Lemma falsity : stable_iff False (0 > 0). Proof. split; lra. Qed.
Lemma conjunction {P P' Q Q'} :
  stable_iff P P' -> stable_iff Q Q' -> stable_iff (P /\ Q) (P' /\ Q').
Proof. intros [] []. split; tauto. Qed.
Lemma implication {P P' Q Q'} :
  stable_iff P P' -> stable_iff Q Q' -> stable_iff (P -> Q) (P' -> Q').
Proof. intros [] []. split; tauto. Qed.
Lemma curried {P P' Q Q' S' : Prop} :
  stable_iff P P' -> stable_iff Q (Q' -> S') -> stable_iff (P -> Q) (P' /\ Q' -> S').
Proof. intros [] []. split; tauto. Qed.
Lemma biconditional {P P' Q Q'} :
  stable_iff P P' -> stable_iff Q Q' -> stable_iff (P <-> Q) ((P' -> Q') /\ (Q' -> P')).
Proof. intros A B. apply conjunction; now apply implication. Qed.
Lemma negation {P P'} : stable_iff P P' -> stable_iff (~ P) (P' -> 0 > 0).
Proof. intro A. exact (implication A falsity). Qed.
Lemma disjunction {P P' Q Q'} :
  stable_iff P P' -> stable_iff Q Q' -> stable_iff (P \/ Q) ((P' -> 0 > 0) -> Q').
Proof.
  intros [] []. pose proof (Rgt_irrefl 0). destruct (ClassicalDedekindReals.sig_not_dec P');
  split; tauto.
Qed.

Lemma R_all {P P' : R -> Prop} :
  (forall x x', x = x' -> stable_iff (P x) (P' x')) -> stable_iff (forall x, P x) (forall x, P' x).
Proof. intro H. split; [split|]; intros A x; destruct (H x x eq_refl); firstorder. Qed.
Lemma Z_all {P : Z -> Prop} {P' : R -> Prop} :
  (forall k k', IZR k = k' -> stable_iff (P k) (P' k')) ->
  stable_iff (forall k, P k) (forall k, is_integer k -> P' k).
Proof.
  intro H. split; [split|]; intros A; [intros _ [k ->] | intro k | intros _ [k ->]];
  destruct (H k _ eq_refl) as [E S]; [apply E | apply E | apply S]; auto using is_integer_IZR.
  intro N. apply A. auto using is_integer_IZR.
Qed.

(* Proves that a printed symbol, extended to real subscripts, equals the encoded symbol. *)
Ltac solve_extension :=
  intros; subst; cbv beta; rewrite ?ceiling_IZR; first [apply is_integer_IZR | reflexivity].

End Equiv.
