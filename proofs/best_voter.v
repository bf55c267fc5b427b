(* best-voter: No weights guarantee more than the best voter's accuracy. `exactvote prove
   best-voter --coq` prints this statement with its proof. *)

Require Import prelude.

(* W is the total weight. *)
Definition W (n : Z) (v : Z -> R) : R :=
  \sum_(1 <= i <= n) v i.

(* In the nested table N, voter i is correct on the first r_i cases. *)
Definition N (r : Z -> Z) (i j : Z) : Z :=
  at_least (r i) j.

(* R_j is the weight of the voters that are correct on case j of N. *)
Definition R' (n : Z) (r : Z -> Z) (v : Z -> R) (j : Z) : R :=
  \sum_(1 <= i <= n) v i * N r i j.

Definition best_voter : Prop :=
  forall (m n t : Z) (r : Z -> Z) (v : Z -> R),
  (n >= 1)%Z /\ (t >= 1)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> v i >= 0) ->
  W n v > 0 ->
  (0 <= m <= t)%Z ->
  (forall i : Z, (1 <= i <= n)%Z -> (0 <= r i <= m)%Z) ->
  (forall i : Z, (1 <= i <= n)%Z -> (\sum_(1 <= j <= t) N r i j = r i)%Z) /\
  (\sum_(1 <= j <= t) at_least (2 * R' n r v j) (W n v) <= m)%Z.
