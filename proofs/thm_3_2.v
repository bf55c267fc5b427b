(* thm-3.2: Higher accuracy gives stochastic dominance over repeated runs. `exactvote prove
   thm-3.2 --coq` prints this statement with its proof. *)

Require Import prelude.

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* B(t, l, x) is the probability of at least l successes in t independent trials with success
   probability x. *)
Definition B (t l : Z) (x : R) : R :=
  \sum_(l <= k <= t) b t k x.

Definition thm_3_2 : Prop :=
  forall (l t : Z) (p q : R),
  (1 <= l <= t)%Z ->
  0 <= p <= 1 ->
  0 <= q <= 1 ->
  (B t l q >= B t l p <-> q >= p).
