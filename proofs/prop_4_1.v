(* prop-4.1: Under a linear profile all tables have the same accuracy. `exactvote prove prop-4.1
   --coq` prints this statement with its proof. *)

Require Import prelude.

(* T_{i,j} is 1 if voter i is correct, so the column sum u_j counts the correct votes. *)
Definition u (n : Z) (T : Z -> Z -> Z) (j : Z) : Z :=
  (\sum_(1 <= i <= n) T i j)%Z.

Definition prop_4_1 : Prop :=
  forall (n r t : Z) (w : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) T i j = r)%Z) ->
  (forall k : Z, (0 <= k <= n)%Z -> w k = k / n) ->
  \sum_(1 <= j <= t) w (u n T j) = r.
