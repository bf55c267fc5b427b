(* range-duality: Weak duality for ranges and moments. `exactvote prove range-duality --coq`
   prints this statement with its proof. *)

Require Import prelude.

(* g_j is the dual function at outcome j. *)
Definition g (n : Z) (y_0 : R) (y : Z -> R) (A : Z -> Z -> R) (j : Z) : R :=
  y_0 + (\sum_(1 <= i <= n) y i * A i j).

(* H(k, r) is the probability that r distinct random voters all lie in a given set of k. *)
Definition H (n k r : Z) : R :=
  choose k r / choose n r.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

(* The moment M_r is the probability that r distinct random voters are all correct. *)
Definition M (n t : Z) (c : Z -> R) (T : Z -> Z -> Z) (r : Z) : R :=
  \sum_(1 <= j <= t) c j * H n (u n T j) r.

(* For non-increasing y_i, G_k is the maximum of the dual function given k correct voters. *)
Definition G (m n : Z) (y_0 : R) (y z : Z -> R) (k : Z) : R :=
  y_0 + (\sum_(1 <= i <= k) y i) + (\sum_(1 <= r <= m) z r * H n k r).

Definition range_duality_any_features : Prop :=
  forall (n t : Z) (y_0 : R) (a b c f y : Z -> R) (A : Z -> Z -> R),
  (n >= 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> a i <= \sum_(1 <= j <= t) c j * A i j <= b i) ->
  (forall j : Z, (1 <= j <= t)%Z -> g n y_0 y A j <= f j) ->
  y_0 + (\sum_(1 <= i <= n) Rmin (y i * a i) (y i * b i)) <= \sum_(1 <= j <= t) c j * f j.

Definition range_duality_accuracies_and_moments : Prop :=
  forall (m n t : Z) (y_0 : R) (L U a b c w y z : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> a i <= \sum_(1 <= j <= t) c j * T i j <= b i) ->
  (0 <= m <= n)%Z ->
  (forall r : Z, (1 <= r <= m)%Z -> L r <= M n t c T r <= U r) ->
  (forall i : Z, (1 <= i <= n - 1)%Z -> y i >= y (i + 1)%Z) ->
  (forall k : Z, (0 <= k <= n)%Z -> G m n y_0 y z k <= w k) ->
  y_0 + (\sum_(1 <= i <= n) Rmin (y i * a i) (y i * b i)) +
    (\sum_(1 <= r <= m) Rmin (z r * L r) (z r * U r)) <= \sum_(1 <= j <= t) c j * w (u n T j).
