(* lemma-3.2: A binomial tail increases with the success probability. `exactvote prove lemma-3.2
   --coq` prints this statement with its proof. *)

Require Import prelude.

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* B(t, l, x) is the probability of at least l successes in t independent trials with success
   probability x. *)
Definition B (t l : Z) (x : R) : R :=
  \sum_(l <= k <= t) b t k x.

Definition lemma_3_2 : Prop :=
  forall (l t : Z) (x y : R),
  (1 <= l <= t)%Z ->
  0 <= x /\ x < y /\ y <= 1 ->
  B t l x < B t l y.
