description: The tables of "Promptable Animal Pose Tracking Across Species"
published: promptable-apt
datasets: {aptv2: test-easy, tigdog: all}
common: {protocol: squashed, metric: pck@0.05img}

tables:
  "1":
    title: The unsupervised route with each backbone
    rows: &backbones
      - {label: BioCLIP, method: match-bioclip}
      - &dinov3 {label: DINOv3 last, method: match-dinov3}
      - &dinov3-all {label: DINOv3 all, method: match-dinov3-all}
      - &cleandift {label: CleanDIFT, method: match-cleandift}
      - &cleandift-species {label: CleanDIFT with species, method: match-cleandift-species}
      - &hyperfeatures {label: Hyperfeatures, method: match-hyperfeatures}
      - &best {label: Hyperfeatures with species, method: match-hyperfeatures-species}
      - &dinov2 {label: DINOv2-S, method: match-dinov2}
    columns:
      - {label: APTv2 pck@0.1img, boxes: truth, metric: pck@0.1img}
      - {label: APTv2 pck@0.05img, boxes: truth}
      - {label: TigDog pck@0.1img, dataset: tigdog, metric: pck@0.1img}
      - {label: TigDog pck@0.05img, dataset: tigdog}

  "2":
    title: Against point trackers
    note: Points that never move show how loose these thresholds are.
    common: {boxes: truth}
    rows:
      - {label: AllTracker, method: alltracker}
      - {label: CoTracker3, method: cotracker3}
      - {label: TAPIR, method: tapir}
      - {label: BootsTAPIR, method: bootstapir}
      - *best
      - *dinov2
      - {label: follow, method: follow}
      - {label: static, method: static}
      - {each: method}
    columns: &thresholds
      - {label: pck@0.1img, metric: pck@0.1img}
      - {label: pck@0.05img}

  "3":
    title: By body region, as the mean of its keypoints' pck@0.05img
    note: &inconsistent >-
      The published figures imply about 74.3 overall for Hyperfeatures with species, where Tables 1
      and 5 give 70.5, so do not expect a reproduction to match both.
    common: {boxes: truth}
    rows:
      - {each: group, by: region, statistic: keypoint mean}
    columns: &variants
      [*dinov3, *dinov3-all, *cleandift, *cleandift-species, *hyperfeatures, *best, *dinov2]

  "4":
    title: The best and worst species at pck@0.05img
    note: The paper's six species, and our three best and three worst. The spread is over all.
    common: {boxes: truth}
    extremes: 3
    rows: &species
      - {each: group, by: species}
      - {label: Spread across species, by: species, statistic: spread}
    columns: *variants

  "5":
    title: Drift correction
    rows: *backbones
    columns:
      - {label: pck@0.1img uncorrected, metric: pck@0.1img}
      - {label: pck@0.1img corrected, metric: pck@0.1img, boxes: truth}
      - {label: pck@0.05img uncorrected}
      - {label: pck@0.05img corrected, boxes: truth}

  "6":
    title: The supervised route against pose estimators
    note: The pose estimators are trained as in APTv2's single-frame benchmark, after COCO.
    common: {boxes: truth}
    rows:
      - {label: SimpleBaseline ResNet-50, method: simplebaseline, settings: &coco [preset=coco]}
      - {label: SimpleBaseline ResNet-101, method: simplebaseline-r101, settings: *coco}
      - {label: HRFormer-S, method: hrformer-s, settings: *coco}
      - {label: HRFormer-B, method: hrformer-b, settings: *coco}
      - {label: HRNet-W32, method: hrnet-w32, settings: *coco}
      - {label: HRNet-W48, method: hrnet-w48, settings: *coco}
      - {label: Supervised DINOv3, method: supervised-dinov3}
      - {label: Supervised Hyperfeatures, method: supervised-hyperfeatures}
      - {label: Supervised DINOv2-S, method: supervised-dinov2}
      - {label: follow-trained, method: follow-trained}
    columns: *thresholds

  "7":
    title: The supervised route with one family left out, at pck@0.05img
    note: The paper does not name the backbone; we take it to be Hyperfeatures.
    common: &folds
      method: supervised-hyperfeatures
      holdout: true
      families: [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows:
      - &without {label: "Without {}", each: fold}
      - &seen {label: Average seen, statistic: seen}
      - &gap {label: Seen less unseen, statistic: gap}
      - {label: Training-free, method: match-hyperfeatures-species, boxes: truth}
    columns: &families
      - {each: group, by: family}

  7b:
    title: The same with DINOv2-S
    common: {<<: *folds, method: supervised-dinov2}
    rows: [*without, *seen, *gap, {label: Training-free, method: match-dinov2, boxes: truth}]
    columns: *families

  A2:
    title: By keypoint, at pck@0.05img
    note: *inconsistent
    common: {boxes: truth}
    rows:
      - {each: group, by: keypoint}
      - {label: Average of head, by: region, group: head, statistic: keypoint mean}
      - {label: Average of central, by: region, group: central, statistic: keypoint mean}
      - {label: Average of limb, by: region, group: limb, statistic: keypoint mean}
    columns: *variants

  A3:
    title: By species, at pck@0.05img
    common: {boxes: truth}
    rows: *species
    columns: *variants

  A4:
    title: User-defined points, midway between two joints
    note: The paper does not name the backbone; we take it to be Hyperfeatures with species.
    common: {boxes: truth, by: keypoint, method: match-hyperfeatures-species}
    rows:
      - {label: Neck to tail root, midpoints: ["neck:tail_root"], group: "neck:tail_root"}
      - label: Right elbow to right front paw
        midpoints: ["right_elbow:right_front_paw"]
        group: right_elbow:right_front_paw
    columns:
      - {label: pck@0.1img, metric: pck@0.1img}
      - {label: pck@0.05img}
      - {label: DINOv2-S pck@0.1img, method: match-dinov2, metric: pck@0.1img}
      - {label: DINOv2-S pck@0.05img, method: match-dinov2}

  Figure A2:
    title: By labelled frame, prompted on the first or the middle one
    note: >-
      Means over videos, with their standard deviation. The paper draws these curves without giving
      their values.
    curves: true
    common: {boxes: truth, statistic: video mean, method: match-hyperfeatures-species}
    rows:
      - {each: group, by: frame index}
    columns:
      - {label: "Hyperfeatures, first, pck@0.1img", metric: pck@0.1img}
      - {label: "Hyperfeatures, first, pck@0.05img"}
      - {label: "Hyperfeatures, middle, pck@0.1img", reference: middle, metric: pck@0.1img}
      - {label: "Hyperfeatures, middle, pck@0.05img", reference: middle}
      - {label: "DINOv2-S, first, pck@0.1img", method: match-dinov2, metric: pck@0.1img}
      - {label: "DINOv2-S, first, pck@0.05img", method: match-dinov2}
      - {label: "DINOv2-S, middle, pck@0.1img", method: match-dinov2, reference: middle, metric: pck@0.1img}
      - {label: "DINOv2-S, middle, pck@0.05img", method: match-dinov2, reference: middle}
