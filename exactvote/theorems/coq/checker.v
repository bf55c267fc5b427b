(* Coq checks the proof from here to the statement at the end, so this part needs no review. *)

(* A certificate checker that uses integer arithmetic, and its soundness proof. *)
Module Checker.

Definition to_real (q : Q) : R :=
  match Qden q with 1%positive => IZR (Qnum q) | d => IZR (Qnum q) / IZR (Zpos d) end.

Lemma to_real_spec q : to_real q = Q2R q.
Proof. destruct q as [a [d|d|]]; trivial. unfold to_real, Q2R. simpl. field. Qed.

Lemma Q2R_inject_Z z : Q2R (inject_Z z) = IZR z.
Proof. now rewrite <- to_real_spec. Qed.

Lemma Qle_bool_sound a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. intro. now apply Qle_Rle, Qle_bool_iff. Qed.

Ltac reflect_booleans := repeat match goal with
  | H : _ && _ = true |- _ => apply andb_prop in H as []
  | H : Qle_bool _ _ = true |- _ => apply Qle_bool_sound in H
  end.

(* Constraints *)

Inductive event := One (i : nat) | Both (i j : nat).
Inductive constraint := Exactly (e : event) (p : Q) | Between (e : event) (low high : Q).

Definition event_of f := match f with Exactly e _ | Between e _ _ => e end.
Definition low f := match f with Exactly _ p | Between _ p _ => p end.
Definition high f := match f with Exactly _ p | Between _ _ p => p end.

Definition probability T e :=
  match e with One i => one_right T i | Both i j => both_right T i j end.
Definition satisfies T f := match f with
  | Exactly e p => probability T e = to_real p
  | Between e a b => to_real a <= probability T e <= to_real b
  end.
Fixpoint satisfies_all T constraints := match constraints with
  | [] => True
  | [f] => satisfies T f
  | f :: rest => satisfies T f /\ satisfies_all T rest
  end.

Lemma satisfies_cons T f rest : satisfies_all T (f :: rest) <->
  Q2R (low f) <= probability T (event_of f) <= Q2R (high f) /\ satisfies_all T rest.
Proof.
  assert (satisfies T f <-> Q2R (low f) <= probability T (event_of f) <= Q2R (high f))
    by (destruct f; simpl; rewrite !to_real_spec; lra).
  destruct rest; simpl; tauto.
Qed.

Definition bit i (votes : outcome) : Z := if nth i votes false then 1%Z else 0%Z.
Definition indicator e votes : Z :=
  match e with One i => bit i votes | Both i j => (bit i votes * bit j votes)%Z end.

Lemma mean_ext f g T : (forall votes, f votes = g votes) -> mean f T = mean g T.
Proof. intro H. induction T as [|[] T IH]; simpl; now rewrite ?H, ?IH. Qed.

Lemma mean_linear y f g T : mean (fun votes => y * f votes + g votes) T = y * mean f T + mean g T.
Proof. induction T as [|[] T IH]; simpl; rewrite ?IH; ring. Qed.

Lemma mean_scaled y f T : mean (fun votes => y * f votes) T = y * mean f T.
Proof. induction T as [|[] T IH]; simpl; rewrite ?IH; ring. Qed.

Lemma probability_spec T e : probability T e = mean (fun votes => IZR (indicator e votes)) T.
Proof.
  destruct e; apply mean_ext; intro; simpl; rewrite ?mult_IZR; unfold is_correct, bit;
  now repeat destruct nth.
Qed.

Lemma accuracy_spec profile T :
  accuracy (map to_real profile) T =
    mean (fun votes => Q2R (nth (correct_count votes) profile 0%Q)) T.
Proof. apply mean_ext. intro. rewrite <- to_real_spec. apply (map_nth to_real profile 0%Q). Qed.

(* A witness gives the number of cases with each outcome, out of a total of t. *)

Definition table_of (t : positive) (cases : list (Z * outcome)) : table :=
  map (fun case => (IZR (fst case) / IZR (Zpos t), snd case)) cases.

Fixpoint weighted_sum (f : outcome -> Q) (cases : list (Z * outcome)) : Q :=
  match cases with
  | [] => 0%Q
  | (c, votes) :: rest => (f votes * inject_Z c + weighted_sum f rest)%Q
  end.

Definition mean_within t cases f a b :=
  let average := ((1 # t) * weighted_sum f cases)%Q in Qle_bool a average && Qle_bool average b.

Lemma mean_within_sound t cases f a b : mean_within t cases f a b = true ->
  Q2R a <= mean (fun votes => Q2R (f votes)) (table_of t cases) <= Q2R b.
Proof.
  unfold mean_within. intro. reflect_booleans.
  enough (mean (fun votes => Q2R (f votes)) (table_of t cases) =
    Q2R ((1 # t) * weighted_sum f cases)) by lra.
  clear. rewrite Q2R_mult. induction cases as [|[] cases IH]; simpl.
  - rewrite (Q2R_inject_Z 0 : Q2R 0 = 0). ring.
  - rewrite IH, Q2R_plus, Q2R_mult, Q2R_inject_Z. unfold Q2R at 2 4. simpl. lra.
Qed.

Definition check_witness n constraints profile value t cases :=
  forallb (fun case => (0 <=? fst case)%Z && (length (snd case) =? n)%nat) cases &&
  mean_within t cases (fun _ => inject_Z 1) (inject_Z 1) (inject_Z 1) &&
  mean_within t cases (fun votes => nth (correct_count votes) profile 0%Q) value value &&
  forallb (fun f =>
    mean_within t cases (fun votes => inject_Z (indicator (event_of f) votes)) (low f) (high f))
      constraints.

Theorem check_witness_sound n constraints profile value t cases :
  check_witness n constraints profile value t cases = true ->
  exists T, (is_joint_table n T /\ satisfies_all T constraints) /\
    accuracy (map to_real profile) T = to_real value.
Proof.
  intros [[[C S%mean_within_sound]%andb_prop V%mean_within_sound]%andb_prop F]%andb_prop.
  exists (table_of t cases). split; [split; [split|]|].
  - intros c votes [case [[= <- <-] I]]%in_map_iff. rewrite forallb_forall in C.
    apply C, andb_prop in I as [P%Z.leb_le L%Nat.eqb_eq]. split; trivial.
    apply Rmult_le_pos; [now apply IZR_le | now apply Rlt_le, Rinv_0_lt_compat, IZR_lt].
  - rewrite Q2R_inject_Z in S. lra.
  - clear - F. induction constraints as [|f rest IH]; [exact I|].
    apply andb_prop in F as [M%mean_within_sound F]. apply satisfies_cons. split; auto.
    now rewrite probability_spec, (mean_ext _ _ _ (fun _ => eq_sym (Q2R_inject_Z _))).
  - rewrite accuracy_spec, to_real_spec. lra.
Qed.

(* A dual is a polynomial in the votes: [Split p q] is p, plus q if the first voter is correct.
   Fixing one vote at a time enumerates all outcomes at about two additions each. *)

Inductive polynomial := Number (z : Z) | Split (p q : polynomial).

Fixpoint evaluate p (votes : outcome) : Z := match p with
  | Number z => z
  | Split p q => (evaluate p (tl votes) + if hd false votes then evaluate q (tl votes) else 0)%Z
  end.

Definition offset p := match p with Split p _ => p | _ => p end.
Definition slope p := match p with Split _ q => q | _ => Number 0 end.

Fixpoint add_constant z p :=
  match p with Number y => Number (z + y) | Split p q => Split (add_constant z p) q end.
Fixpoint add_poly p q := match p, q with
  | Number z, _ => add_constant z q
  | _, Number z => add_constant z p
  | Split a b, Split c d => Split (add_poly a c) (add_poly b d)
  end.

Fixpoint mul_vote i p := match p, i with
  | Number Z0, _ => p
  | _, O => Split (Number 0) (add_poly (offset p) (slope p))
  | _, S i => Split (mul_vote i (offset p)) (mul_vote i (slope p))
  end.

Lemma split_spec p votes : evaluate p votes = evaluate (Split (offset p) (slope p)) votes.
Proof. destruct p; simpl; destruct hd; lia. Qed.

Lemma add_constant_spec z p :
  forall votes, evaluate (add_constant z p) votes = (z + evaluate p votes)%Z.
Proof. induction p as [|p IH]; intro; simpl; rewrite ?IH; lia. Qed.

Lemma add_poly_spec p : forall q votes,
  evaluate (add_poly p q) votes = (evaluate p votes + evaluate q votes)%Z.
Proof.
  induction p as [|a A b B]; intros q votes; [apply add_constant_spec|].
  destruct q; simpl; rewrite ?add_constant_spec, ?A, ?B; destruct hd; lia.
Qed.

Lemma mul_vote_spec i : forall p votes,
  evaluate (mul_vote i p) votes = (bit i votes * evaluate p votes)%Z.
Proof.
  induction i as [|i IH]; intros p votes.
  - transitivity (evaluate (Split (Number 0) (add_poly (offset p) (slope p))) votes).
    + destruct p as [[]|]; trivial. simpl. now destruct hd.
    + rewrite (split_spec p). cbn [evaluate]. rewrite add_poly_spec. unfold bit.
      destruct votes as [|[]]; cbn [hd nth]; lia.
  - transitivity (evaluate (Split (mul_vote i (offset p)) (mul_vote i (slope p))) votes).
    + destruct p as [[]|]; trivial. simpl. rewrite IH. simpl. destruct hd; lia.
    + rewrite (split_spec p). cbn [evaluate]. rewrite !IH.
      replace (bit (S i) votes) with (bit i (tl votes)) by now destruct votes, i.
      destruct hd; lia.
Qed.

Definition monomial e y :=
  match e with One i => mul_vote i (Number y) | Both i j => mul_vote i (mul_vote j (Number y)) end.

Fixpoint dual (y_0 : Z) constraints (ys : list Z) := match constraints, ys with
  | f :: rest, y :: ys => add_poly (monomial (event_of f) y) (dual y_0 rest ys)
  | _, _ => Number y_0
  end.

Fixpoint objective (y_0 : Z) constraints (ys : list Z) : Q := match constraints, ys with
  | f :: rest, y :: ys =>
    ((if (y <? 0)%Z then high f else low f) * inject_Z y + objective y_0 rest ys)%Q
  | _, _ => inject_Z y_0
  end.

Lemma objective_sound T y_0 constraints :
  mean (fun _ => 1) T = 1 -> satisfies_all T constraints -> forall ys,
  Q2R (objective y_0 constraints ys) <=
    mean (fun votes => IZR (evaluate (dual y_0 constraints ys) votes)) T.
Proof.
  intro S. assert (Q2R (inject_Z y_0) <= mean (fun _ => IZR y_0) T).
  { rewrite Q2R_inject_Z, (mean_ext _ (fun _ => IZR y_0 * 1)), mean_scaled, S; intros; lra. }
  induction constraints as [|f rest IH]; intros F [|y ys]; trivial.
  apply satisfies_cons in F as [M F]. specialize (IH F ys). rewrite probability_spec in M.
  cbn [objective dual].
  rewrite (mean_ext _ (fun votes => IZR y * IZR (indicator (event_of f) votes) +
    IZR (evaluate (dual y_0 rest ys) votes))).
  - rewrite mean_linear, Q2R_plus, Q2R_mult, Q2R_inject_Z.
    destruct (Z.ltb_spec y 0) as [L%IZR_lt|L%IZR_le]; nra.
  - intro. rewrite add_poly_spec, <- mult_IZR, <- plus_IZR. do 2 f_equal.
    destruct (event_of f); cbn [monomial indicator]; rewrite !mul_vote_spec; cbn [evaluate]; ring.
Qed.

(* Entry k of [limits] bounds the polynomial on the outcomes with k correct voters. *)
Fixpoint is_bounded n p (limits : list Z) : bool := match n with
  | O => (evaluate p [] <=? hd 0 limits)%Z
  | S n => is_bounded n (offset p) limits &&
    is_bounded n (add_poly (offset p) (slope p)) (tl limits)
  end.

Lemma is_bounded_sound votes : forall p limits, is_bounded (length votes) p limits = true ->
  (evaluate p votes <= nth (correct_count votes) limits 0)%Z.
Proof.
  induction votes as [|vote votes IH]; intros p limits H.
  - apply Z.leb_le in H. now destruct limits.
  - apply andb_prop in H as [W%IH A%IH]. rewrite add_poly_spec in A. rewrite split_spec.
    unfold correct_count in *. destruct vote; simpl; [|lia].
    destruct limits; simpl in *; trivial. now destruct (filter _ votes).
Qed.

Definition scaled_floor (scale : Z) (w : Q) : Z := (scale * Qnum w / Zpos (Qden w))%Z.

Lemma scaled_floor_sound scale w : IZR (scaled_floor scale w) <= IZR scale * Q2R w.
Proof.
  rewrite <- !Q2R_inject_Z, <- Q2R_mult. apply Qle_Rle. unfold Qle, scaled_floor. simpl.
  pose proof (Z.mul_div_le (scale * Qnum w) (Zpos (Qden w))). lia.
Qed.

Definition check_dual n constraints profile value scale y_0 ys :=
  Qle_bool (value * inject_Z scale) (objective y_0 constraints ys) &&
  is_bounded n (dual y_0 constraints ys) (map (scaled_floor scale) profile).

Lemma check_dual_sound {n constraints profile value scale y_0 ys T} :
  check_dual n constraints profile value scale y_0 ys = true ->
  is_joint_table n T /\ satisfies_all T constraints ->
  to_real value * IZR scale <= IZR scale * accuracy (map to_real profile) T.
Proof.
  intros [V%Qle_bool_sound C]%andb_prop [[J S] F]. rewrite Q2R_mult, Q2R_inject_Z in V.
  rewrite to_real_spec, accuracy_spec, <- mean_scaled.
  apply (Rle_trans _ _ _ V), (Rle_trans _ _ _ (objective_sound T y_0 constraints S F ys)).
  clear - J C.
  induction T as [|[c votes] T IH]; simpl; [lra|].
  destruct (J c votes (or_introl eq_refl)) as [P L]. rewrite <- L in C.
  apply Rplus_le_compat; [apply Rmult_le_compat_l; trivial | apply IH; intros; apply J; now right].
  apply is_bounded_sound, IZR_le in C. apply (Rle_trans _ _ _ C).
  assert (N : scaled_floor scale 0 = 0%Z) by (unfold scaled_floor; simpl; now rewrite Z.mul_0_r).
  rewrite <- N at 1. rewrite map_nth. apply scaled_floor_sound.
Qed.

Theorem lower_bound_sound n constraints profile value scale y_0 ys :
  check_dual n constraints profile value (Zpos scale) y_0 ys = true ->
  forall T, is_joint_table n T /\ satisfies_all T constraints ->
  to_real value <= accuracy (map to_real profile) T.
Proof.
  intros P T H. pose proof (check_dual_sound P H). pose proof (IZR_lt 0 (Zpos scale) eq_refl). nra.
Qed.

Theorem upper_bound_sound n constraints profile value scale y_0 ys :
  check_dual n constraints profile value (Zneg scale) y_0 ys = true ->
  forall T, is_joint_table n T /\ satisfies_all T constraints ->
  accuracy (map to_real profile) T <= to_real value.
Proof.
  intros P T H. pose proof (check_dual_sound P H). pose proof (IZR_lt (Zneg scale) 0 eq_refl). nra.
Qed.

End Checker.
