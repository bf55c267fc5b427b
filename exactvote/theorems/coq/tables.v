(* The definitions used to state a bound on the accuracy of a vote. *)

Require Import Bool List QArith Qreals Reals Lra Lia.
Import ListNotations.
Open Scope R_scope.

(* An outcome records which voters are correct. Voters are indexed from 0. *)
Definition outcome := list bool.

(* A joint table lists outcomes with their probabilities: non-negative reals that sum to 1. *)
Definition table := list (R * outcome).

Fixpoint mean (f : outcome -> R) (T : table) : R :=
  match T with
  | [] => 0
  | (probability, votes) :: rest => probability * f votes + mean f rest
  end.

Definition is_joint_table (n : nat) (T : table) : Prop :=
  (forall probability votes, In (probability, votes) T -> 0 <= probability /\ length votes = n) /\
  mean (fun _ => 1) T = 1.

(* The probability that one voter is correct, and that two voters are both correct. *)
Definition is_correct (i : nat) (votes : outcome) : R := if nth i votes false then 1 else 0.
Definition one_right (T : table) (i : nat) : R := mean (is_correct i) T.
Definition both_right (T : table) (i j : nat) : R :=
  mean (fun votes => is_correct i votes * is_correct j votes) T.

(* Entry k of a profile is the probability of a correct decision when k voters are correct. *)
Definition correct_count (votes : outcome) : nat := length (filter (fun vote => vote) votes).
Definition accuracy (profile : list R) (T : table) : R :=
  mean (fun votes => nth (correct_count votes) profile 0) T.
