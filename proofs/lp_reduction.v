(* lp-reduction: Reduction to the distribution of the number of correct voters. `exactvote prove
   lp-reduction --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

(* d_k is the probability that exactly k voters are correct. *)
Definition d (n t : Z) (c : Z -> R) (T : Z -> Z -> Z) (k : Z) : R :=
  \sum_(1 <= j <= t) c j * exactly (u n T j) k.

(* D_k counts the cases, or columns, with exactly k correct voters. *)
Definition D (t : Z) (s : Z -> Z) (k : Z) : Z :=
  (\sum_(1 <= j <= t) exactly (s j) k)%Z.

(* The greedy table G is filled column by column. N_{i,j} is the demand of row i: the number of
   ones that it still requires after the first j columns. *)
Definition N (n : Z) (r s : Z -> Z) : Z -> Z -> Z :=
  recursion
  (fun (j i : Z) => r i)
  (fun (previous : Z -> Z) (j i : Z) =>
    (previous i - (at_least (\sum_(1 <= k <=
    n) at_least (previous k) (previous (Z.max (s j) 1)%Z + 1)) i +
    at_least (\sum_(1 <= k <= n) at_least (previous k) (previous (Z.max (s j) 1)%Z)) i -
    at_least ((\sum_(1 <= k <= n) at_least (previous k) (previous (Z.max (s j) 1)%Z)) +
    (\sum_(1 <= k <= n) at_least (previous k) (previous (Z.max (s j) 1)%Z + 1)) - s j) i))%Z).

(* Each column assigns its ones to the rows of largest demand. v_j is the minimum demand that
   column j serves, or the maximum demand if it has no ones. *)
Definition v (n : Z) (r s : Z -> Z) (j : Z) : Z :=
  N n r s (j - 1) (Z.max (s j) 1).

(* a_j counts the rows with demand above v_j. Each of them receives a one. *)
Definition a (n : Z) (r s : Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= k <= n) at_least (N n r s (j - 1) k) (v n r s j + 1))%Z.

(* b_j counts those with demand at least v_j, so rows a_j + 1 to b_j are tied at that demand. *)
Definition b (n : Z) (r s : Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= k <= n) at_least (N n r s (j - 1) k) (v n r s j))%Z.

(* G_{i,j} is 1 in the first a_j rows. The remaining ones of column j go to the last of the tied
   rows, which keeps the demands non-increasing. *)
Definition G (n : Z) (r s : Z -> Z) (j i : Z) : Z :=
  (at_least (a n r s j) i + at_least (b n r s j) i - at_least (b n r s j + a n r s j - s j) i)%Z.

Definition lp_reduction_from_a_joint_table_to_a_distribution : Prop :=
  forall (n t : Z) (c p w : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * T i j = p i) ->
  (forall k : Z, (0 <= k <= n)%Z -> d n t c T k >= 0) /\
  \sum_(0 <= k <= n) d n t c T k = 1 /\
  (forall m : Z, (0 <= m <= n)%Z ->
    \sum_(1 <= i <= m) p i <= \sum_(0 <= k <= n) Rmin k m * d n t c T k) /\
  \sum_(1 <= i <= n) p i = \sum_(0 <= k <= n) k * d n t c T k /\
  \sum_(0 <= k <= n) w k * d n t c T k = \sum_(1 <= j <= t) c j * w (u n T j).

Definition lp_reduction_from_a_distribution_to_a_joint_table : Prop :=
  forall (n t : Z) (r s : Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (0 <= s j <= n)%Z) ->
  (forall i : Z, (1 <= i <= n - 1)%Z -> (r i >= r (i + 1))%Z) ->
  (forall m : Z, (0 <= m <= n)%Z ->
    (\sum_(1 <= i <= m) r i <= \sum_(0 <= k <= n) Z.min k m * D t s k)%Z) ->
  (\sum_(1 <= i <= n) r i = \sum_(0 <= k <= n) k * D t s k)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= G n r s j i <= 1)%Z) /\
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) G n r s j i = r i)%Z) /\
  (forall j : Z, (1 <= j <= t)%Z -> (\sum_(1 <= i <= n) G n r s j i = s j)%Z).
