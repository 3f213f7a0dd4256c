description: The result tables of APTv2
published: aptv2
datasets: {aptv2: val}
common: {protocol: single-frame, metric: ap, boxes: truth}

# The tables that end in b ask the same of the small models, which train on a CPU.
tables:
  II:
    title: Single frames, by pre-training
    rows:
      - {label: All after ImageNet, settings: [preset=imagenet]}
      - {label: All after AP-10K, settings: [preset=ap10k]}
      - {label: All after COCO, settings: &coco [preset=coco]}
      - {label: Easy after COCO, settings: *coco, by: difficulty, group: easy}
      - {label: Hard after COCO, settings: *coco, by: difficulty, group: hard}
    columns:
      - &r50 {label: ResNet-50, method: simplebaseline}
      - &r101 {label: ResNet-101, method: simplebaseline-r101}
      - &w32 {label: HRNet-W32, method: hrnet-w32}
      - &w48 {label: HRNet-W48, method: hrnet-w48}
      - &former-s {label: HRFormer-S, method: hrformer-s}
      - &former-b {label: HRFormer-B, method: hrformer-b}
      - &vit-b {label: ViTPose-B, method: vitpose}

  III:
    title: Single frames, with a larger model
    common: {settings: *coco}
    rows:
      - *vit-b
      - &vit-l {label: ViTPose-L, method: vitpose-l}
    columns: &subsets
      - {label: All}
      - {label: Easy, by: difficulty, group: easy}
      - {label: Hard, by: difficulty, group: hard}

  IIIb:
    title: Single frames, with the small models
    rows: &small
      - {label: ResNet-18, method: simplebaseline-r18}
      - {label: ViTPose-S, method: vitpose-s}
      - {each: method}
    columns: *subsets

  IV:
    title: HRNet-W32 with one family left out
    common: &folds
      method: hrnet-w32
      settings: *coco
      holdout: true
      families: &six [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows: &left-out
      - {label: "Without {}", each: fold}
      - {label: Average seen, statistic: seen}
      - {label: Seen less unseen, statistic: gap}
    columns:
      - &families {each: group, by: family}

  IVb:
    title: ResNet-18 with one family left out
    common: {<<: *folds, method: simplebaseline-r18, settings: []}
    rows: *left-out
    columns: [*families]

  V:
    title: HRNet-W32 with one family left out, trained on the easy clips alone
    common: {<<: *folds, training_split: train-easy}
    rows: *left-out
    columns: [*families]

  VI:
    title: Fine-tuning an AP-10K model on so many images of each species
    common:
      families: *six
      settings:
        - preset=low-data
        - training.families=[Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows:
      - {label: HRNet-W32 on 0, method: hrnet-w32, settings: [training.images=0]}
      - {label: HRNet-W32 on 20, method: hrnet-w32, settings: [training.images=20]}
      - {label: HRNet-W32 on 40, method: hrnet-w32, settings: [training.images=40]}
      - {label: HRNet-W32 on 60, method: hrnet-w32, settings: [training.images=60]}
      - {label: HRNet-W32 on 80, method: hrnet-w32, settings: [training.images=80]}
      - {label: HRNet-W32 on all, method: hrnet-w32, settings: ["training.families=[]"]}
      - {label: ViTPose-B on 0, method: vitpose, settings: [training.images=0]}
      - {label: ViTPose-B on 20, method: vitpose, settings: [training.images=20]}
      - {label: ViTPose-B on 40, method: vitpose, settings: [training.images=40]}
      - {label: ViTPose-B on 60, method: vitpose, settings: [training.images=60]}
      - {label: ViTPose-B on 80, method: vitpose, settings: [training.images=80]}
      - {label: ViTPose-L on 0, method: vitpose-l, settings: [training.images=0]}
      - {label: ViTPose-L on 20, method: vitpose-l, settings: [training.images=20]}
      - {label: ViTPose-L on 40, method: vitpose-l, settings: [training.images=40]}
      - {label: ViTPose-L on 60, method: vitpose-l, settings: [training.images=60]}
      - {label: ViTPose-L on 80, method: vitpose-l, settings: [training.images=80]}
    columns: &with-average
      - *families
      - {label: Average, by: family, statistic: group mean}

  VIb:
    title: Training ResNet-18 on so many images of each species
    note: It starts from ImageNet, without a pose head, so it has no score on none.
    common: {families: *six, method: simplebaseline-r18}
    rows:
      - {label: On 20, settings: [training.images=20]}
      - {label: On 40, settings: [training.images=40]}
      - {label: On 60, settings: [training.images=60]}
      - {label: On 80, settings: [training.images=80]}
      - {label: On all}
    columns: *with-average

  VII:
    title: Tracking, with each box tracker and each pose model
    note: >-
      SiamRPN++, STARK and SwinTrack are not run here. Their result files are read from
      box-results/siamrpn, box-results/stark and box-results/swintrack.
    common: &tracking {protocol: tracking, settings: *coco}
    rows:
      - &siamrpn {label: SiamRPN++, boxes: box-results/siamrpn}
      - &stark {label: STARK, boxes: box-results/stark}
      - &swintrack {label: SwinTrack, boxes: box-results/swintrack}
      - &vittrack {label: ViTTrack, boxes: vittrack@first-box}
      - &track-b {label: ViTPoseTrack-B, boxes: vitposetrack@first-box}
      - &track-l {label: ViTPoseTrack-L, boxes: vitposetrack-l@first-box}
      - &average {label: Average, average: true}
    columns: [*r50, *r101, *w32, *w48, *former-s, *former-b, *vit-b, *vit-l, *average]

  VIIb:
    title: Tracking, with the small models
    common: {protocol: tracking}
    rows:
      - {label: ViTPoseTrack-S, boxes: vitposetrack-s@first-box}
      - {label: ViTTrack-S, boxes: vittrack-s@first-box}
      - {label: follow, boxes: follow@first-box}
      - {label: OpenCV's MIL, boxes: opencv-mil@first-box}
      - {label: A box that never moves, boxes: static@first-box}
    columns: *small

  VIII:
    title: Tracking on the easy clips
    common: {<<: *tracking, by: difficulty, group: easy}
    rows: &trackers [*siamrpn, *stark, *swintrack, *vittrack, *track-b, *track-l]
    columns: &models [*r50, *r101, *w32, *w48, *former-s, *former-b, *vit-b, *vit-l]

  IX:
    title: Tracking on the hard clips
    common: {<<: *tracking, by: difficulty, group: hard}
    rows: *trackers
    columns: *models
