(* condorcet: Condorcet's jury theorem. `exactvote prove condorcet --coq` prints this statement
   with its proof. *)

Require Import prelude.

(* b(n, k, p) is the probability that exactly k of n independent voters of accuracy p are
   correct. *)
Definition b (n k : Z) (p : R) : R :=
  choose n k * powerRZ p k * powerRZ (1 - p) (n - k).

(* B(t, l, x) is the probability of at least l successes in t independent trials with success
   probability x. *)
Definition B (t l : Z) (x : R) : R :=
  \sum_(l <= k <= t) b t k x.

(* M_m is the accuracy of the majority of 2m + 1 independent voters of accuracy p. *)
Definition M (p : R) (m : Z) : R :=
  B (2 * m + 1) (m + 1) p.

Definition condorcet_a_larger_jury_is_better : Prop :=
  forall (l m : Z) (p : R),
  1 / 2 < p < 1 ->
  (0 <= m < l)%Z ->
  M p m < M p l.

Definition condorcet_a_jury_beats_one_voter : Prop :=
  forall (m : Z) (p : R),
  1 / 2 < p < 1 ->
  (m >= 1)%Z ->
  M p m > p.

Definition condorcet_the_limit : Prop :=
  forall (m : Z) (p : R),
  1 / 2 < p < 1 ->
  (m >= 0)%Z ->
  0 <= 1 - M p m <= 4 * p * (1 - p) / ((2 * m + 1) * (2 * p - 1) ^ 2).
