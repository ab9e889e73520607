(** Proposition 1: regret bounds against every Sobolev decision rule. *)

From K29 Require Import Basics Proposition2 Algorithm Rkhs Sobolev Tensor.

(** * Any loss *)

(** Cauchy-Schwarz for the kernel e(g) e(g') + k(x, x') and the function e(g) + f(x). *)
Lemma exposure_cauchy_schwarz (e : R -> R) K f v g (x : nat -> point K) r N B :
  dominated (tensor K) cube f v -> (forall n, (n < N)%nat -> cube (x n)) ->
  Q (fun z w => e (fst z) * e (fst w) + tensor K (snd z) (snd w)) (fun n => (g n, x n)) r N <= B ->
  Rabs (sum N (fun n => r n * (e (g n) + f (x n)))) <= sqrt (1 + v) * sqrt B.
Proof.
  intros Hf Hx.
  apply (cauchy_schwarz _ (fun z => cube (snd z)) (fun z => e (fst z) + f (snd z)) _
           (fun n => (g n, x n))); trivial.
  intros z s M Hz. specialize (Hf _ s M Hz).
  replace (Q _ z s M) with
    (Q (fun z w => e (fst z) * e (fst w)) z s M + Q (tensor K) (fun n => snd (z n)) s M).
  - rewrite (Q_rank_one (fun z => e (fst z))).
    erewrite sum_ext, sum_plus by (intros; apply Rmult_plus_distr_l).
    pose proof (pow2_ge_0 (1 - sum M (fun n => s n * e (fst (z n))))). lra.
  - unfold Q. rewrite <- sum_plus. apply sum_ext. intros i _.
    rewrite <- sum_plus. apply sum_ext. intros; ring.
Qed.

(** A loss is its expectation plus residual times exposure. Predictor's expected loss is minimal
    up to the excess, so the regret is at most the excess plus the sum of r (e(g) - e(D x)). *)
Lemma regret_dominated loss K (x : nat -> point K) p g y excess N D v B :
  (forall n, (n < N)%nat -> cube (x n) /\ label (y n) /\
     expected loss (p n) (g n) <= expected loss (p n) (D (x n)) + excess n) ->
  dominated (tensor K) cube (fun w => - exposure loss (D w)) v ->
  Q (decision_kernel loss K) (fun n => (g n, x n)) (residual p y) N <= B ->
  sum N (fun n => loss (y n) (g n)) <=
  sum N (fun n => loss (y n) (D (x n))) + sum N excess + sqrt (1 + v) * sqrt B.
Proof.
  intros H HD HB.
  apply (exposure_cauchy_schwarz (exposure loss) _ _ _ _ _ _ _ _ HD) in HB; [| apply H].
  apply (Rle_trans _ _ _ (Rle_abs _)) in HB.
  eapply Rle_trans; [| apply Rplus_le_compat_l, HB]. rewrite <- !sum_plus. apply sum_le.
  intros n (_ & Hy & optimal)%H. unfold exposure, expected, residual in *.
  destruct Hy as [-> | ->]; lra.
Qed.

Lemma dominated_opp {Z} (k : kernel Z) (domain : Z -> Prop) f g v :
  dominated k domain f v -> (forall z, domain z -> g z = - f z) -> dominated k domain g v.
Proof.
  intros H E z r N Hz. specialize (H z (fun n => -1 * r n) N Hz). rewrite Q_scal in H.
  rewrite (sum_ext N _ (fun n => -1 * r n * f (z n))) by (intros n Hn; rewrite E by auto; ring).
  lra.
Qed.

Theorem regret : regret_statement.
Proof.
  intros loss K x p g y N D v H HD%tensor_dominated.
  eapply Rle_trans; [apply (regret_dominated loss K x p g y (fun _ => 0) N D v), Rle_refl |].
  - intros n Hn. rewrite Rplus_0_r. now apply H.
  - now apply (dominated_opp _ _ _ _ _ HD).
  - rewrite sum_const. lra.
Qed.

(** * Absolute loss

    The optimal decision is discontinuous at p = 1/2, so Predictor's path has three segments:
    p increases to 1/2 with g = 0, then g increases to 1, then p increases to 1. *)
Definition decision (t : R) : R := Rmax 0 (Rmin 1 (3 * t - 1)).
Definition forecast (t : R) : R := (3 * t - decision t) / 2.

Ltac split_segments := unfold forecast, decision, in01, Rmax, Rmin in *; repeat destruct Rle_dec.

Lemma decision_in01 t : in01 (decision t).
Proof. split_segments; lra. Qed.

Lemma absolute_values g : in01 g -> absolute_loss 1 g = 1 - g /\ absolute_loss 0 g = g.
Proof. unfold in01, absolute_loss, Rabs. do 2 destruct Rcase_abs; lra. Qed.

Lemma absolute_exposure g : in01 g -> exposure absolute_loss g = 1 - 2 * g.
Proof. intros H%absolute_values. unfold exposure. lra. Qed.

Lemma decision_optimal t d : in01 d ->
  expected absolute_loss (forecast t) (decision t) <= expected absolute_loss (forecast t) d.
Proof.
  intros Hd. unfold expected.
  destruct (absolute_values d Hd) as [-> ->], (absolute_values _ (decision_in01 t)) as [-> ->].
  split_segments; nra.
Qed.

Lemma predictor_exists K : exists s : strategy (point K), forall x y, (forall n, label (y n)) ->
  let t := play s x y in let p n := forecast (t n) in forall N,
  defends (k29_stake (decision_kernel absolute_loss K) (fun n => (decision (t n), x n)) p y)
          p y (fun _ => 0) N.
Proof.
  assert (Hd : continuous01 decision) by (unfold decision; continuity01).
  assert (He : continuous01 (fun t => exposure absolute_loss (decision t))).
  { apply (continuous_on_ext _ (fun t => 1 - 2 * decision t)); [| continuity01].
    intros t _. now rewrite absolute_exposure by apply decision_in01. }
  destruct (k29_exists (decision_kernel absolute_loss K) forecast (fun t x => (decision t, x)))
    as [s Hs]; try (intros; unfold decision_kernel; simpl; now continuity01).
  - split; [unfold forecast, Rdiv; continuity01 |]. repeat split; split_segments; lra.
  - exists s. intros x y Hy. now apply Hs.
Qed.

Lemma sqrt_one_plus v : 0 <= v -> sqrt (1 + v) <= sqrt v + 1.
Proof.
  intros Hv. pose proof (sqrt_pos v). pose proof (sqrt_sqrt v Hv).
  rewrite <- (sqrt_pow2 (sqrt v + 1)) by lra. apply sqrt_le_1_alt. lra.
Qed.

Lemma constant_le_one K : (K <= 4)%nat -> sqrt (1 + coth1 ^ K) / 2 <= 1.
Proof.
  intros HK. pose proof (pow_incr _ _ K coth1_bounds).
  pose proof (Rle_pow 1.316 K 4 ltac:(lra) HK).
  enough (sqrt (1 + coth1 ^ K) <= 2) by lra.
  rewrite <- (sqrt_pow2 2) by lra. apply sqrt_le_1_alt. lra.
Qed.

(** * Predictors with slack *)

Lemma square_exposure g : exposure square_loss g = 1 - 2 * g.
Proof. unfold exposure, square_loss. ring. Qed.

Lemma exposure_kernel_symmetric {X} loss (k : kernel X) :
  symmetric k -> symmetric (exposure_kernel loss k).
Proof. intros Hk z w. unfold exposure_kernel. now rewrite Hk, Rmult_comm. Qed.

Theorem regret_excess : regret_excess_statement.
Proof.
  intros loss K x p g y excess N B Hloss H HB D v HD Hv%tensor_dominated.
  apply (regret_dominated _ _ _ _ _ _ excess _ D v) in HB.
  - pose proof (sqrt_one_plus v (dominated_nonneg (x O) Hv)) as Hnorm.
    apply (Rmult_le_compat_r _ _ _ (sqrt_pos B)) in Hnorm. unfold total_regret. lra.
  - intros n (Hx & Hy & _ & optimal)%H. auto.
  - apply (dominated_opp _ _ (fun w => 1 - 2 * D w)).
    + apply (dominated_opp _ _ _ _ _ Hv). intros; ring.
    + intros w Hw. destruct Hloss as [-> | ->].
      * now rewrite absolute_exposure by auto.
      * now rewrite square_exposure.
Qed.

Theorem absolute_inequality : absolute_inequality_statement.
Proof.
  intros X k c x p g y excess slack N Hk Hc [optimal H]. pose proof (pow2_ge_0 c).
  rewrite <- (pow2_sqrt (1 + c ^ 2)) by lra. apply k29_bound; trivial.
  - intros i j _ _. now apply exposure_kernel_symmetric.
  - intros n Hn. rewrite pow2_sqrt by lra. destruct (optimal n Hn) as [Hg _].
    unfold exposure_kernel; cbn [fst snd]. rewrite absolute_exposure by trivial.
    specialize (Hc n Hn). destruct Hg. nra.
Qed.

Lemma square_variance_le p g d bound : in01 p -> in01 g -> d <= bound ->
  p * (1 - p) * ((1 - 2 * g) * (1 - 2 * g) + d) <= square_constant bound + Rabs (g - p).
Proof.
  intros [] [] Hd. pose proof (pow2_ge_0 (1 - 2 * p)) as Hu.
  assert (Hv : 0 <= p * (1 - p) <= / 4) by nra.
  assert (Hg : (1 - 2 * g) * (1 - 2 * g) <= (1 - 2 * p) ^ 2 + 4 * Rabs (g - p))
    by (split_Rabs; nra).
  assert (Hmax : p * (1 - p) * ((1 - 2 * p) ^ 2 + bound) <= square_constant bound).
  { replace (p * (1 - p)) with ((1 - (1 - 2 * p) ^ 2) / 4) by field.
    set (u := (1 - 2 * p) ^ 2) in *. clearbody u. clear - Hu.
    pose proof (pow2_ge_0 (2 * u + bound - 1)). unfold square_constant. destruct Rle_dec; nra. }
  pose proof (Rabs_pos (g - p)) as Habs.
  apply Rle_trans with (p * (1 - p) * ((1 - 2 * p) ^ 2 + bound + 4 * Rabs (g - p))).
  - apply Rmult_le_compat_l; lra.
  - pose proof (Rmult_le_compat_r _ _ _ Habs (proj2 Hv)). lra.
Qed.

Theorem square_inequality : square_inequality_statement.
Proof.
  intros X k c x p g y excess slack N Hk Hc [optimal H].
  eapply Rle_trans; [apply k29_variance, H; intros i j _ _; now apply exposure_kernel_symmetric |].
  rewrite Rplus_assoc, (Rplus_comm (2 * _)), <- Rplus_assoc. apply Rplus_le_compat_r.
  rewrite <- sum_const, <- sum_plus. apply sum_le. intros n Hn.
  unfold exposure_kernel; cbn [fst snd]. rewrite square_exposure.
  apply square_variance_le; [now apply H | now apply optimal | auto].
Qed.

Lemma predictor_plays_legal {loss K} {x : nat -> point K} {p g y excess slack N} :
  predictor_plays loss (tensor K) x p g y excess slack N -> (forall n, (n < N)%nat -> cube (x n)) ->
  forall n, (n < N)%nat -> cube (x n) /\ label (y n) /\ near_optimal loss (p n) (g n) (excess n).
Proof. intros [optimal H] Hx n Hn. split; [| split]; auto. now apply H. Qed.

Theorem proposition1_slack : proposition1_slack_statement.
Proof.
  intros K x p g y excess slack N Hx H.
  apply (regret_excess _ K x p); [now left | exact (predictor_plays_legal H Hx) |].
  rewrite <- sqrt_coth1_power_squared.
  apply (absolute_inequality _ (tensor K) _ x p g y excess); auto using tensor_diagonal_le.
  apply tensor_symmetric.
Qed.

Theorem square_regret : square_regret_statement.
Proof.
  intros K x p g y excess slack N Hx H.
  apply (regret_excess _ K x p); [now right | exact (predictor_plays_legal H Hx) |].
  eapply Rle_trans.
  - apply (square_inequality _ (tensor K) (sqrt (coth1 ^ K)) x p g y excess slack);
      [apply tensor_symmetric | auto using tensor_diagonal_le | trivial].
  - rewrite sqrt_coth1_power_squared. pose proof (coth1_power_ge_1 K).
    unfold square_constant. destruct Rle_dec; lra.
Qed.

(** * The exact Predictor *)

Theorem absolute_predictor : absolute_predictor_statement.
Proof.
  intros K. destruct (predictor_exists K) as [s Hs].
  exists (fun h w => forecast (s h w)), (fun h w => decision (s h w)). intros x y N Hy.
  split; [| now apply Hs]. intros n _. split; [apply decision_in01 |].
  intros d Hd. rewrite Rplus_0_r. now apply decision_optimal.
Qed.

Theorem square_predictor : square_predictor_statement.
Proof.
  intros K. destruct (k29_exists (decision_kernel square_loss K) (fun t => t) pair) as [s Hs].
  - auto using continuous01_id.
  - intros x. unfold decision_kernel, exposure, square_loss; simpl. continuity01.
  - intros x t w _. unfold decision_kernel, exposure, square_loss; simpl. continuity01.
  - exists s. intros x y N Hy. destruct (Hs x y Hy) as [Hp H]. split; [| apply H].
    intros n _. split; [apply Hp |]. intros d _. unfold expected, square_loss.
    pose proof (pow2_ge_0 (play s x y n - d)). lra.
Qed.

Theorem proposition1_predictor : proposition1_predictor_statement.
Proof.
  intros K x p g y N HN Hx H D v HD Hv.
  pose proof (proposition1_slack K x p g y _ _ N Hx H D v HD Hv) as bound.
  pose proof (coth1_power_ge_1 K). pose proof (sqrt_INR_pos N HN).
  rewrite sum_const, !Rmult_0_r, Rplus_0_r, Rplus_0_l, <- (pow2_sqrt (1 + _)) in bound by lra.
  apply (div_INR_le _ _ N HN) in bound. rewrite rate in bound by auto using sqrt_pos.
  unfold total_regret, mean in *. unfold Rdiv in *. rewrite Rinv_mult in bound. lra.
Qed.

Theorem proposition1_tensor : proposition1_tensor_statement.
Proof.
  intros K c. split; [apply constant_le_one |].
  destruct (absolute_predictor K) as (forecaster & predictor & Hs).
  exists predictor. intros x y legal g.
  specialize (fun N => Hs x y N (fun n => proj2 (legal n))) as H.
  split; [intros n; apply (proj1 (H (S n))); lia |]. intros N D v HN.
  apply (proposition1_predictor K x _ g y N HN (fun n _ => proj1 (legal n)) (H N)).
Qed.

Lemma strategy_pullback {X Y} (embed : X -> Y) (s : strategy Y) :
  exists s' : strategy X, forall x y n, play s' x y n = play s (fun i => embed (x i)) y n.
Proof.
  exists (fun h w => s (List.map (fun e => (embed (fst e), snd e)) h) (embed w)).
  intros x y n. unfold play. f_equal. induction n; simpl; congruence.
Qed.

Theorem proposition1_interval : proposition1_interval_statement.
Proof.
  intros x p g y N HN Hx H D f' HD f Hf%norm2_one.
  pose proof (proposition1_predictor 1%nat _ p g y N HN (fun n Hn => conj (Hx n Hn) I :
    cube (d := 1) (x n, tt)) H (fun z => D (fst z)) _ (fun w Hw => HD _ (proj1 Hw)) Hf) as bound.
  assert (Hn : 0 <= sobolev_norm f f') by apply sqrt_pos. rewrite sqrt_pow2 in bound by trivial.
  apply (Rle_trans _ _ _ bound), Rplus_le_compat_l, Rmult_le_compat_r.
  - now apply Rlt_le, Rinv_0_lt_compat, sqrt_INR_pos.
  - pose proof (constant_le_one 1 ltac:(lia)). nra.
Qed.

Theorem proposition1 : proposition1_statement.
Proof.
  destruct (absolute_predictor 1%nat) as (forecaster & predictor & Hs).
  destruct (strategy_pullback (fun t : R => (t, tt)) predictor) as [s E]. exists s.
  intros x y legal g.
  pose proof (fun N => Hs (fun n => (x n, tt)) y N (fun n => proj2 (legal n))) as H.
  split; [intros n; unfold g; rewrite E; apply (proj1 (H (S n))); lia |]. intros N D f' HN.
  unfold mean at 1, g. erewrite sum_ext by (intros n _; now rewrite E).
  apply (proposition1_interval x _ _ y N HN (fun n _ => proj1 (legal n)) (H N)).
Qed.
