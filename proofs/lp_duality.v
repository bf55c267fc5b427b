(* lp-duality: Weak duality for given means. `exactvote prove lp-duality --coq` prints this
   statement with its proof. *)

Require Import prelude.

(* g_j is the dual function at outcome j. *)
Definition g (n : Z) (y_0 : R) (y : Z -> R) (A : Z -> Z -> R) (j : Z) : R :=
  y_0 + (\sum_(1 <= i <= n) y i * A i j).

Definition lp_duality_the_minimum : Prop :=
  forall (n t : Z) (y_0 : R) (c f p y : Z -> R) (A : Z -> Z -> R),
  (n >= 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * A i j = p i) ->
  (forall j : Z, (1 <= j <= t)%Z -> g n y_0 y A j <= f j) ->
  y_0 + (\sum_(1 <= i <= n) y i * p i) <= \sum_(1 <= j <= t) c j * f j.

Definition lp_duality_the_maximum : Prop :=
  forall (n t : Z) (y_0 : R) (c f p y : Z -> R) (A : Z -> Z -> R),
  (n >= 1)%Z ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> \sum_(1 <= j <= t) c j * A i j = p i) ->
  (forall j : Z, (1 <= j <= t)%Z -> g n y_0 y A j >= f j) ->
  y_0 + (\sum_(1 <= i <= n) y i * p i) >= \sum_(1 <= j <= t) c j * f j.
