(* tandem: A weighted vote has at most four times the joint error rate of a random pair.
   `exactvote prove tandem --coq` prints this statement with its proof. *)

Require Import prelude.

(* W is the total weight. *)
Definition W (n : Z) (v : Z -> R) : R :=
  \sum_(1 <= i <= n) v i.

(* T_{i,j} is 1 if voter i is correct, so L_j is the weight of the incorrect voters. *)
Definition L (n : Z) (v : Z -> R) (T : Z -> Z -> Z) (j : Z) : R :=
  \sum_(1 <= i <= n) v i * (1 - T i j).

(* E is the probability that they have at least half of the total weight. *)
Definition E (n t : Z) (c v : Z -> R) (T : Z -> Z -> Z) : R :=
  \sum_(1 <= j <= t) c j * at_least (2 * L n v T j) (W n v).

(* e_{i,l} is the probability that voters i and l are both incorrect. *)
Definition e (t : Z) (c : Z -> R) (T : Z -> Z -> Z) (i l : Z) : R :=
  \sum_(1 <= j <= t) c j * (1 - T i j) * (1 - T l j).

Definition tandem : Prop :=
  forall (n t : Z) (c v : Z -> R) (T : Z -> Z -> Z),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> forall j : Z, (1 <= j <= t)%Z -> (0 <= T i j <= 1)%Z) ->
  (forall j : Z, (1 <= j <= t)%Z -> c j >= 0) ->
  \sum_(1 <= j <= t) c j = 1 ->
  (forall i : Z, (1 <= i <= n)%Z -> v i >= 0) ->
  W n v > 0 ->
  E n t c v T <= 4 * (\sum_(1 <= i <= n) v i * (\sum_(1 <= l <= n) v l * e t c T i l)) / W n v ^ 2.
