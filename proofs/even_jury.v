(* even-jury: An even jury is as accurate as the odd jury with one voter fewer. `exactvote prove
   even-jury --coq` prints this statement with its proof. *)

Require Import prelude.

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* B(t, l, x) is the probability of at least l successes in t independent trials with success
   probability x. *)
Definition B (t l : Z) (x : R) : R :=
  \sum_(l <= k <= t) b t k x.

Definition even_jury : Prop :=
  forall (m : Z) (p : R),
  (m >= 1)%Z ->
  B (2 * m) (m + 1) p + b (2 * m) m p / 2 = B (2 * m - 1) m p.
