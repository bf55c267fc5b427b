(* k-out-of-n: The probability that at least l of n unequal voters are correct. `exactvote prove
   k-out-of-n --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

(* Q_l is the probability that at least l voters are correct. *)
Definition Q (n t : Z) (c : Z -> R) (T : Z -> Z -> Z) (l : Z) : R :=
  \sum_(1 <= j <= t) c j * at_least (u n T j) l.

Definition k_out_of_n_the_upper_bound : Prop :=
  forall (l m n t : Z) (c p : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * T i j = p i) ->
  (0 <= m)%Z /\ (m < l)%Z /\ (l <= n)%Z ->
  Q n t c T l <= (\sum_(m + 1 <= i <= n) p i) / (l - m).

Definition k_out_of_n_the_lower_bound : Prop :=
  forall (l m n t : Z) (c p : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * T i j = p i) ->
  (1 <= l)%Z /\ (l <= m)%Z /\ (m <= n)%Z ->
  Q n t c T l >= ((\sum_(1 <= i <= m) p i) - l + 1) / (m - l + 1).
