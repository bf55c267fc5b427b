(* The definitions used in statements, and lemmas that relate them to Coq's standard library. *)

Require Export Reals.
Require Import Lra Lia.
Open Scope R_scope.

(* An integer is coerced to a real where needed. Arithmetic is real, unless it is marked %Z or is
   an integer argument or the limit of a sum. The operator / is always real division, never rounded.
   Coq defines 1 / 0 as 0, which is one of the values that exactvote's kernel allows. *)
Coercion IZR : Z >-> R.

(* [recursion base step m] is [base m] if m <= 0, and otherwise [step] of its value at m - 1. *)
Fixpoint recursion_nat {A} (base : Z -> A) (step : A -> Z -> A) (steps : nat) (m : Z) : A :=
  match steps with
  | O => base m
  | S remaining => step (recursion_nat base step remaining (m - 1)) m
  end.
Definition recursion {A} (base : Z -> A) step m := recursion_nat base step (Z.to_nat m) m.

Lemma recursion_base {A} (base : Z -> A) step m : (m <= 0)%Z -> recursion base step m = base m.
Proof. intro. unfold recursion. now replace (Z.to_nat m) with O by lia. Qed.

Lemma recursion_step {A} (base : Z -> A) step m :
  (m > 0)%Z -> recursion base step m = step (recursion base step (m - 1)) m.
Proof. intro. unfold recursion. now replace (Z.to_nat m) with (S (Z.to_nat (m - 1))) by lia. Qed.

(* Sums and products include both limits. They are 0 and 1 if last < first. *)
Definition fold {A} (op : A -> A -> A) (identity : A) (first last : Z) (f : Z -> A) : A :=
  recursion (fun _ => identity) (fun previous m => op previous (f (first + m - 1)%Z))
    (last - first + 1).

Reserved Notation "\sum_ ( a <= k <= b ) f" (at level 41, f at level 41, a, k, b at level 50).
Reserved Notation "\prod_ ( a <= k <= b ) f" (at level 41, f at level 41, a, k, b at level 50).
Notation "\sum_ ( a <= k <= b ) f" := (fold Z.add 0%Z a%Z b%Z (fun k : Z => f%Z)) : Z_scope.
Notation "\prod_ ( a <= k <= b ) f" := (fold Z.mul 1%Z a%Z b%Z (fun k : Z => f%Z)) : Z_scope.
Notation "\sum_ ( a <= k <= b ) f" := (@fold R Rplus 0 a%Z b%Z (fun k : Z => f%R)) : R_scope.
Notation "\prod_ ( a <= k <= b ) f" := (@fold R Rmult 1 a%Z b%Z (fun k : Z => f%R)) : R_scope.

Definition at_least (x y : R) : Z := if Rle_dec y x then 1%Z else 0%Z.
Definition exactly (a b : Z) : Z := if Z.eq_dec a b then 1%Z else 0%Z.

(* [choose a b] is a (a - 1) ... (a - b + 1) / b!, for negative a too, and 0 if b < 0. *)
Fixpoint pascal (row : nat) (b : Z) : Z :=
  match row with
  | O => exactly b 0
  | S previous_row => (pascal previous_row b + pascal previous_row (b - 1))%Z
  end.
Definition choose (a b : Z) : Z :=
  if (0 <=? a)%Z then pascal (Z.to_nat a) b else ((-1) ^ b * pascal (Z.to_nat (b - a - 1)) b)%Z.

(* Sums and products equal Coq's sum_f_R0 and prod_f_R0. *)

Lemma fold_empty {A} op (identity : A) a b f : (b < a)%Z -> fold op identity a b f = identity.
Proof. intro. unfold fold. rewrite recursion_base; [reflexivity | lia]. Qed.

Lemma fold_last {A} op (identity : A) a b f :
  (a <= b)%Z -> fold op identity a b f = op (fold op identity a (b - 1) f) (f b).
Proof. intro. unfold fold. rewrite recursion_step by lia. f_equal; f_equal; lia. Qed.

Lemma sum_is_sum_f_R0 (a : Z) (n : nat) (f : Z -> R) :
  \sum_(a <= k <= a + Z.of_nat n) f k = sum_f_R0 (fun i => f (a + Z.of_nat i)%Z) n.
Proof.
  induction n as [|n IH]; rewrite fold_last by lia; cbn [sum_f_R0].
  - rewrite fold_empty by lia. ring.
  - rewrite <- IH. do 2 f_equal. lia.
Qed.

Lemma product_is_prod_f_R0 (a : Z) (n : nat) (f : Z -> R) :
  \prod_(a <= k <= a + Z.of_nat n) f k = prod_f_R0 (fun i => f (a + Z.of_nat i)%Z) n.
Proof.
  induction n as [|n IH]; rewrite fold_last by lia; cbn [prod_f_R0].
  - rewrite fold_empty by lia. ring.
  - rewrite <- IH. do 2 f_equal. lia.
Qed.

Lemma integer_sum_is_sum (a b : Z) (f : Z -> Z) :
  IZR (\sum_(a <= k <= b) f k) = \sum_(a <= k <= b) IZR (f k).
Proof.
  unfold fold, recursion. set (n := Z.to_nat _). clearbody n. generalize (b - a + 1)%Z.
  induction n as [|n IH]; intro m; cbn [recursion_nat]; now rewrite ?plus_IZR, ?IH.
Qed.

Lemma integer_product_is_product (a b : Z) (f : Z -> Z) :
  IZR (\prod_(a <= k <= b) f k) = \prod_(a <= k <= b) IZR (f k).
Proof.
  unfold fold, recursion. set (n := Z.to_nat _). clearbody n. generalize (b - a + 1)%Z.
  induction n as [|n IH]; intro m; cbn [recursion_nat]; now rewrite ?mult_IZR, ?IH.
Qed.

(* Powers are Coq's powerRZ, which agrees with pow. *)

Lemma power_is_pow (x : R) (n : nat) : powerRZ x (Z.of_nat n) = pow x n.
Proof. symmetry. apply pow_powerRZ. Qed.

Lemma negative_power_is_pow (x : R) (n : nat) : powerRZ x (- Z.of_nat n) = pow (1 / x) n.
Proof. now rewrite powerRZ_neg', power_is_pow, <- pow_inv, <- (Rmult_1_l (/ x)). Qed.

(* [choose n k] equals Coq's Binomial.C for 0 <= k <= n, and is 0 otherwise. *)

Lemma choose_is_pascal (n : nat) (b : Z) : choose (Z.of_nat n) b = pascal n b.
Proof. unfold choose. destruct (Z.leb_spec 0 (Z.of_nat n)); [now rewrite Nat2Z.id | lia]. Qed.

Lemma choose_outside (n : nat) (b : Z) :
  (b < 0 \/ b > Z.of_nat n)%Z -> choose (Z.of_nat n) b = 0%Z.
Proof.
  rewrite choose_is_pascal. revert b. induction n as [|n IH]; intros b H; cbn [pascal].
  - unfold exactly. destruct Z.eq_dec; lia.
  - rewrite !IH; lia.
Qed.

Lemma choose_is_C (n k : nat) :
  (k <= n)%nat -> IZR (choose (Z.of_nat n) (Z.of_nat k)) = Binomial.C n k.
Proof.
  assert (boundary : forall m, Binomial.C m 0 = 1 /\ Binomial.C m m = 1).
  { intro m. unfold Binomial.C. rewrite Nat.sub_0_r, Nat.sub_diag. simpl.
    split; field; apply INR_fact_neq_0. }
  revert k. induction n as [|n IH]; intros k H.
  - replace k with O by lia. now rewrite (proj1 (boundary _)).
  - rewrite choose_is_pascal. cbn [pascal]. rewrite <- !choose_is_pascal, plus_IZR.
    destruct k as [|k].
    + rewrite IH, choose_outside, !(proj1 (boundary _)) by lia. ring.
    + replace (Z.of_nat (S k) - 1)%Z with (Z.of_nat k) by lia.
      destruct (Nat.eq_dec k n) as [->|].
      * rewrite IH with (k := n), choose_outside, !(proj2 (boundary _)) by lia. ring.
      * rewrite !IH, <- Binomial.pascal by lia. ring.
Qed.
