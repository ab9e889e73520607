(** Universal consistency: apply Proposition 1 to a piecewise-linear interpolant of the rule. *)

From K29 Require Import Basics Sobolev Proposition1.

(** Heine's theorem, through the extension of f by constants outside [0,1]. *)
Lemma uniformly_continuous (f : R -> R) eps : continuous01 f -> 0 < eps ->
  exists d, 0 < d /\ forall s t, in01 s -> in01 t -> Rabs (s - t) < d -> Rabs (f s - f t) < eps.
Proof.
  intros Hf He. pose (clamp t := Rmax 0 (Rmin 1 t)).
  assert (Hclamp : forall s t, in01 (clamp t) /\ (in01 t -> clamp t = t) /\
                               Rabs (clamp s - clamp t) <= Rabs (s - t)).
  { intros s t. unfold clamp, in01, Rmax, Rmin.
    destruct (Rle_dec 1 s), (Rle_dec 1 t); repeat destruct Rle_dec; split_Rabs; lra. }
  destruct (@Heine_cor2 (fun t => f (clamp t)) 0 1) with (eps := mkposreal _ He) as [d Hd].
  - intros t _ e He'.
    destruct (continuous01_eps f (clamp t) e Hf) as (d & Hd & near); [now apply Hclamp | trivial |].
    exists d. split; trivial. intros s [_ Hs]. apply near; [now apply Hclamp |].
    eapply Rle_lt_trans; [apply Hclamp | exact Hs].
  - exists d. split; [apply cond_pos |]. intros s t Hs Ht Hst. specialize (Hd s t Hs Ht Hst).
    now rewrite !(fun t => proj1 (proj2 (Hclamp t t))) in Hd.
Qed.

Lemma piecewise_ordered f f' a b : piecewise_C1 f f' a b -> a <= b.
Proof. induction 1; lra. Qed.

Lemma piecewise_ext f f' h h' a b : piecewise_C1 f f' a b ->
  (forall t, a <= t <= b -> h t = f t /\ h' t = f' t) -> piecewise_C1 h h' a b.
Proof.
  induction 1 as [a b g g' Hab Hg E E'
                 | a m b left%piecewise_ordered IHl right%piecewise_ordered IHr]; intros H.
  - apply piece with g g'; trivial; intros t Ht; destruct (H t ltac:(lra)) as [A B];
      rewrite ?A, ?B; auto.
  - apply join with m; [apply IHl | apply IHr]; intros t Ht; apply H; lra.
Qed.

Section Interpolant.
  Context (D : R -> R) (eps h : R) (h_positive : 0 < h).
  Hypothesis range : forall t, in01 t -> in01 (D t).
  Hypothesis modulus : forall s t, in01 s -> in01 t -> Rabs (s - t) <= h -> Rabs (D s - D t) <= eps.

  Definition interpolates (b : R) : Prop := exists E f',
    piecewise_C1 (fun t => 2 * E t - 1) f' 0 b /\ E b = D b /\
    forall t, 0 <= t <= b -> in01 (E t) /\ Rabs (E t - D t) <= eps.

  Lemma interpolates_start : interpolates 0.
  Proof.
    exists (fun _ => D 0), (fun _ => 0). split; [| split; trivial].
    - apply piece with (fun _ => 2 * D 0 - 1) (fun _ => 0); trivial; [lra | smooth].
    - intros t Ht. replace t with 0 by lra. assert (in01 0) by (unfold in01; lra).
      split; [auto |]. apply modulus; trivial. split_Rabs; lra.
  Qed.

  (** The next chord is a convex combination of two values that are both close to D t. *)
  Lemma interpolates_step b : b + h <= 1 -> interpolates b -> interpolates (b + h).
  Proof.
    intros Hb (E & f' & pieces & endpoint & close). pose proof (piecewise_ordered _ _ _ _ pieces).
    pose (rise := D (b + h) - D b). pose (chord t := D b + (t - b) / h * rise).
    exists (fun t => if Rle_dec t b then E t else chord t),
           (fun t => if Rle_dec t b then f' t else 2 * rise / h). split; [| split].
    - apply join with b.
      + apply (piecewise_ext _ _ _ _ _ _ pieces). intros t Ht. destruct Rle_dec; lra.
      + apply piece with (fun t => 2 * chord t - 1) (fun _ => 2 * rise / h);
          [lra | unfold chord; smooth | |]; intros t Ht; destruct Rle_dec; try lra.
        replace t with b by lra. unfold chord. lra.
    - destruct Rle_dec; [lra |]. unfold chord, rise. field. lra.
    - intros t Ht. destruct Rle_dec; [apply close; lra |].
      assert (Hw : 0 <= (t - b) / h <= 1) by (split; [apply Rle_div_r | apply Rle_div_l]; lra).
      assert (in01 b /\ in01 (b + h) /\ in01 t) as (I0 & I1 & It) by (unfold in01; lra).
      pose proof (modulus _ _ I0 It ltac:(split_Rabs; lra)) as M0%Rabs_le_between.
      pose proof (modulus _ _ I1 It ltac:(split_Rabs; lra)) as M1%Rabs_le_between.
      apply range in I0, I1. unfold chord, rise, in01 in *. set (w := (t - b) / h) in *.
      split; [clear - Hw I0 I1 | apply Rabs_le; clear - Hw M0 M1]; nra.
  Qed.

  Lemma interpolates_cells m : INR m * h <= 1 -> interpolates (INR m * h).
  Proof.
    induction m; [rewrite Rmult_0_l; intros _; apply interpolates_start |].
    rewrite S_INR, Rmult_plus_distr_r, Rmult_1_l. intros H. apply interpolates_step, IHm; lra.
  Qed.
End Interpolant.

Lemma sobolev_dense D eps : continuous01 D -> (forall t, in01 t -> in01 (D t)) -> 0 < eps ->
  interpolates D eps 1.
Proof.
  intros HD range He. destruct (uniformly_continuous D eps HD He) as (d & Hd & near).
  destruct (archimed_cor1 d Hd) as (m & fine & Hm%lt_0_INR).
  rewrite <- (Rinv_r (INR m)) by lra.
  apply interpolates_cells; [now apply Rinv_0_lt_compat | trivial | | rewrite Rinv_r; lra].
  intros s t Hs Ht Hst. apply Rlt_le, near; trivial. lra.
Qed.

(** Proposition 1's bound for all Sobolev rules implies consistency, for any decisions g. *)
Lemma consistent_of_bound (x g y : nat -> R) : (forall n, in01 (x n)) ->
  (forall N D f', (0 < N)%nat -> (forall t, in01 t -> in01 (D t)) ->
   let f t := 2 * D t - 1 in sobolev f f' ->
   mean N (fun n => absolute_loss (y n) (g n)) <=
   mean N (fun n => absolute_loss (y n) (D (x n))) + (sobolev_norm f f' + 1) / sqrt (INR N)) ->
  forall D, continuous01 D -> (forall t, in01 t -> in01 (D t)) ->
  forall eps, 0 < eps -> exists N0, forall N, (N0 <= N)%nat ->
  mean N (fun n => absolute_loss (y n) (g n)) -
  mean N (fun n => absolute_loss (y n) (D (x n))) <= eps.
Proof.
  intros Hx bound D HD range eps He.
  destruct (sobolev_dense D (eps / 2) HD range) as (E & f' & HE%piecewise_sobolev & _ & close);
    [lra |].
  pose (c := sobolev_norm (fun t => 2 * E t - 1) f' + 1).
  destruct (INR_unbounded ((c / (eps / 2)) ^ 2)) as [N0 large]. exists (S N0). intros N HN0.
  assert (HN : (0 < N)%nat) by lia.
  specialize (bound N E f' HN (fun t Ht => proj1 (close t Ht)) HE). fold c in bound.
  assert (c / sqrt (INR N) <= eps / 2).
  { apply Rle_div_l; [now apply sqrt_INR_pos |]. rewrite Rmult_comm. apply Rle_div_l; [lra |].
    eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs, Rsqr_pow2.
    apply sqrt_le_1_alt. pose proof (le_INR N0 N ltac:(lia)). lra. }
  enough (mean N (fun n => absolute_loss (y n) (E (x n))) <=
          mean N (fun n => absolute_loss (y n) (D (x n))) + eps / 2) by lra.
  pose proof (lt_0_INR N HN). unfold mean.
  replace (eps / 2) with (INR N * (eps / 2) / INR N) by (field; lra).
  rewrite <- Rdiv_plus_distr, <- sum_const, <- sum_plus. apply div_INR_le, sum_le; trivial.
  intros n _. destruct (close _ (Hx n)) as [_ near]. clear - near.
  unfold absolute_loss. split_Rabs; lra.
Qed.

Theorem consistency_predictor : consistency_predictor_statement.
Proof.
  intros x p g y Hx H. apply consistent_of_bound; trivial.
  intros N D f' HN. now apply (proposition1_interval x p).
Qed.

Theorem consistency : consistency_statement.
Proof.
  destruct proposition1 as [s Hs]. exists s. intros x y legal g.
  destruct (Hs x y legal) as [Hg bound]. split; trivial.
  apply consistent_of_bound; [apply legal | trivial].
Qed.
