(* thm-3.1: When the ensemble is no less accurate than one voter. `exactvote prove thm-3.1 --coq`
   prints this statement with its proof. *)

Require Import prelude.

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* q is the ensemble's accuracy, where the profile w_k is the probability of a correct decision
   given k correct votes. *)
Definition q (n : Z) (p : R) (w : Z -> R) : R :=
  \sum_(0 <= k <= n) w k * b n k p.

Definition thm_3_1 : Prop :=
  forall (n : Z) (p : R) (w : Z -> R),
  (n >= 1)%Z ->
  1 / 2 <= p <= 1 ->
  (forall k : Z, (0 <= k <= n)%Z -> (2 * k <= n)%Z -> w k + w (n - k)%Z >= 1) ->
  (forall k : Z, (0 <= k <= n)%Z -> (2 * k <= n)%Z -> w (n - k)%Z >= (n - k) / n) ->
  q n p w >= p.
