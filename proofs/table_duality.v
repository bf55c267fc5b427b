(* table-duality: Cutting planes and supporting lines bound the score of a table. `exactvote
   prove table-duality --coq` prints this statement with its proof. *)

Require Import prelude.

(* S is the number of ones. *)
Definition S (t : Z) (s : Z -> Z) : Z :=
  (\sum_(1 <= j <= t) s j)%Z.

Definition table_duality_rounded_cuts : Prop :=
  forall (m n t : Z) (b x : Z -> Z) (f y : Z -> R) (A : Z -> Z -> Z) (U : Z -> Z -> R),
  (1 <= m <= n)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (x j >= 0)%Z) ->
  (forall i : Z, (1 <= i <= m)%Z -> (\sum_(1 <= j <= t) A i j * x j >= b i)%Z) ->
  (forall i : Z, (m + 1 <= i <= n)%Z -> forall l : Z, (1 <= l <= i - 1)%Z -> U i l >= 0) ->
  (forall i : Z, (m + 1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z ->
    A i j >= \sum_(1 <= l <= i - 1) U i l * A l j) ->
  (forall i : Z, (m + 1 <= i <= n)%Z -> b i < (\sum_(1 <= l <= i - 1) U i l * b l) + 1) ->
  (forall i : Z, (1 <= i <= n)%Z -> y i >= 0) ->
  (forall j : Z, (1 <= j <= t)%Z -> \sum_(1 <= i <= n) y i * A i j <= f j) ->
  \sum_(1 <= i <= n) y i * b i <= \sum_(1 <= j <= t) f j * x j.

Definition table_duality_a_line : Prop :=
  forall (a b l m n t : Z) (s : Z -> Z) (w : Z -> R),
  (t >= 1)%Z /\ (0 <= a)%Z /\ (a < b)%Z /\ (b <= n)%Z ->
  (0 <= l)%Z /\ (l <= m)%Z /\ (m <= n)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> (l <= s j <= m)%Z) ->
  (forall k : Z, (l <= k <= m)%Z -> (b - a) * w k >= (b - k) * w a + (k - a) * w b) ->
  (b - a) * (\sum_(1 <= j <= t) w (s j)) >= (b * t - S t s) * w a + (S t s - a * t) * w b.
