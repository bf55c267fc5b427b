(* lemma-3.1: The accuracy of independent voters. `exactvote prove lemma-3.1 --coq` prints this
   statement with its proof. *)

Require Import prelude.

(* t_m = 2^m is the number of outcomes of m voters, each correct or incorrect. *)
Definition t : Z -> Z :=
  recursion
  (fun (m : Z) => 1%Z)
  (fun (previous m : Z) => (2 * previous)%Z).

(* X^{(m)}_{i,j} is 1 if voter i is correct in outcome j of m voters, else 0. The outcomes of m -
   1 voters are listed twice: with voter m incorrect, then correct. *)
Definition X : Z -> Z -> Z -> Z :=
  recursion
  (fun (m i j : Z) => 0%Z)
  (fun (previous : Z -> Z -> Z) (m i j : Z) =>
    (exactly i m * at_least j (t (m - 1) + 1) +
    at_least (m - 1) i * previous i (j - at_least j (t (m - 1) + 1) * t (m - 1)))%Z).

(* c^{(m)}_{j} is the probability of outcome j, which factorises by independence. *)
Definition c (p : Z -> R) (m j : Z) : R :=
  \prod_(1 <= i <= m) (X m i j * p i + (1 - X m i j) * (1 - p i)).

(* u^{(m)}_{j} is the number of correct voters in that outcome. *)
Definition u (m j : Z) : Z :=
  (\sum_(1 <= i <= m) X m i j)%Z.

(* d_{i,k} is defined by recursion on i, and will be shown to be the probability that exactly k
   of the first i voters are correct. *)
Definition d (p : Z -> R) : Z -> Z -> R :=
  recursion
  (fun (i k : Z) => IZR (exactly k 0))
  (fun (previous : Z -> R) (i k : Z) => p i * previous (k - 1)%Z + (1 - p i) * previous k).

(* c^{(m)}_{j} is the probability of outcome j, which factorises by independence. *)
Definition c' (p : R) (m j : Z) : R :=
  \prod_(1 <= i <= m) (X m i j * p + (1 - X m i j) * (1 - p)).

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* q is the ensemble's accuracy, where the profile w_k is the probability of a correct decision
   given k correct votes. *)
Definition q (n : Z) (p : R) (w : Z -> R) : R :=
  \sum_(0 <= k <= n) w k * b n k p.

Definition lemma_3_1_any_accuracies : Prop :=
  forall (n : Z) (p w : Z -> R),
  (n >= 1)%Z ->
  \sum_(1 <= j <= t n) c p n j * w (u n j) = \sum_(0 <= k <= n) w k * d p n k.

Definition lemma_3_1_equal_accuracies : Prop :=
  forall (n : Z) (p : R) (w : Z -> R),
  (n >= 1)%Z ->
  \sum_(1 <= j <= t n) c' p n j * w (u n j) = q n p w.
