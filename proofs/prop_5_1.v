(* prop-5.1: The break-even accuracy of an independent new voter. `exactvote prove prop-5.1
   --coq` prints this statement with its proof. *)

Require Import prelude.

(* D is the difference in accuracy between an always correct and an always incorrect new voter. *)
Definition D (n : Z) (d v : Z -> R) : R :=
  \sum_(0 <= k <= n) d k * (v (k + 1)%Z - v k).

(* q_{\mathrm{new}} is the accuracy with a new voter that is correct with probability p. *)
Definition new (n : Z) (p : R) (d v : Z -> R) : R :=
  \sum_(0 <= k <= n) d k * ((1 - p) * v k + p * v (k + 1)%Z).

(* q_{\mathrm{old}} is the accuracy of the n voters. *)
Definition old (n : Z) (d w : Z -> R) : R :=
  \sum_(0 <= k <= n) d k * w k.

(* N is the loss of accuracy if the new voter is always incorrect. *)
Definition N (n : Z) (d v w : Z -> R) : R :=
  \sum_(0 <= k <= n) d k * (w k - v k).

Definition prop_5_1_the_threshold : Prop :=
  forall (n : Z) (p : R) (d v w : Z -> R),
  D n d v > 0 ->
  (new n p d v >= old n d w <-> p >= N n d v w / D n d v).

Definition prop_5_1_its_range : Prop :=
  forall (n : Z) (p : R) (d v w : Z -> R),
  (forall k : Z, (0 <= k <= n)%Z -> d k >= 0) ->
  (forall k : Z, (0 <= k <= n)%Z -> v k <= w k <= v (k + 1)%Z) ->
  0 <= N n d v w <= D n d v /\
  (D n d v = 0 -> new n p d v = old n d w).
