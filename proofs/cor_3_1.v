(* cor-3.1: A profile above the line is no worse than one voter. `exactvote prove cor-3.1 --coq`
   prints this statement with its proof. *)

Require Import prelude.

(* b(n, k, p) is the chance that exactly k of n independent voters of accuracy p are right. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* q is the ensemble's accuracy, where the profile w_k is the chance of a good decision when k
   votes are right. *)
Definition q (n : Z) (p : R) (w : Z -> R) : R :=
  \sum_(0 <= k <= n) w k * b n k p.

Definition cor_3_1 : Prop :=
  forall (n : Z) (p : R) (w : Z -> R),
  (n >= 1)%Z ->
  0 <= p <= 1 ->
  (forall k : Z, (0 <= k <= n)%Z -> w k >= k / n) ->
  q n p w >= p.
