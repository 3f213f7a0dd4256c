source: "APTv2: Benchmarking Animal Pose Estimation and Tracking with a Large-scale Dataset and Beyond"
protocol: AP on APTv2's validation split, with the true boxes except in Tables VII to IX
training: APTv2's training split for 210 epochs, after the pre-training that each table names
tables:
  II:
    columns: [ResNet-50, ResNet-101, HRNet-W32, HRNet-W48, HRFormer-S, HRFormer-B, ViTPose-B]
    rows:
      All after ImageNet: [64.1, 65.3, 68.5, 70.1, 67.0, 69.0, 72.4]
      All after AP-10K: [66.3, 64.6, 69.8, 71.2, 67.2, 69.6, 72.9]
      All after COCO: [67.8, 68.1, 70.1, 71.7, 69.5, 69.7, 72.5]
      Easy after COCO: [75.9, 75.5, 78.9, 80.1, 77.6, 77.8, 79.7]
      Hard after COCO: [65.4, 65.9, 67.7, 69.4, 67.3, 67.4, 70.4]
  III:
    columns: [All, Easy, Hard]
    rows:
      ViTPose-B: [72.5, 79.7, 70.4]
      ViTPose-L: [75.0, 82.1, 72.9]
  IV:
    columns: [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows:
      Without Canidae: [66.1, 77.8, 68.8, 66.3, 75.4, 68.3]
      Without Felidae: [74.4, 68.1, 68.9, 67.8, 76.1, 66.8]
      Without Hominidae: [74.2, 77.4, 49.7, 65.5, 75.9, 67.4]
      Without Cercopithecidae: [75.2, 79, 68.6, 45.0, 76.2, 67.7]
      Without Ursidae: [74.2, 77.9, 69.9, 66.4, 51.3, 67.6]
      Without Bovidae: [74.0, 77.4, 69.3, 66.8, 76.9, 59.5]
      Average seen: [74.4, 77.9, 69.1, 66.6, 76.1, 67.6]
      Seen less unseen: [8.3, 9.8, 19.4, 21.6, 24.8, 8.1]
  V:
    columns: [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows:
      Without Canidae: [55.9, 68.0, 63.2, 60.8, 61.8, 55.9]
      Without Felidae: [62.1, 59.5, 64.6, 60.9, 61.7, 56.0]
      Without Hominidae: [62.6, 70.1, 47.0, 55.3, 61.3, 57.5]
      Without Cercopithecidae: [62.6, 69.1, 62.9, 38.1, 61.9, 56.0]
      Without Ursidae: [62.5, 69.7, 64.6, 60.5, 45.2, 55.7]
      Without Bovidae: [61.8, 69.5, 65, 59.9, 63.4, 50.9]
      Average seen: [62.3, 69.3, 64.1, 59.5, 62.0, 56.2]
      Seen less unseen: [6.4, 9.8, 17.1, 21.4, 16.8, 5.3]
  VI:
    columns: [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae, Average]
    rows:
      HRNet-W32 on 0: [59.6, 64.5, 42.2, 38.6, 51.6, 58.7, 52.5]
      HRNet-W32 on 20: [63.3, 68.4, 53.5, 50.2, 58.9, 60.2, 59.1]
      HRNet-W32 on 40: [64.5, 68.8, 54.3, 51.9, 61.0, 60.4, 60.2]
      HRNet-W32 on 60: [64.2, 70.7, 55.5, 52.6, 63.7, 60.3, 61.2]
      HRNet-W32 on 80: [65.3, 68.9, 56.5, 53.6, 63.3, 61.9, 61.6]
      HRNet-W32 on all: [73.5, 78.4, 68.8, 65.0, 75.5, 66.6, 71.3]
      ViTPose-B on 0: [63.9, 65.5, 47.5, 51.0, 59.0, 59.0, 57.7]
      ViTPose-B on 20: [67.1, 69.3, 59.9, 59.1, 63.6, 62.2, 63.5]
      ViTPose-B on 40: [68.5, 69.4, 61.4, 59.7, 65.8, 61.5, 64.4]
      ViTPose-B on 60: [68.1, 71.1, 61.6, 59.2, 67.4, 62.5, 65.0]
      ViTPose-B on 80: [68.9, 71.2, 64.3, 62.2, 67.6, 62.7, 66.2]
      ViTPose-L on 0: [66.0, 69.1, 59.9, 61.0, 62.4, 61.0, 63.2]
      ViTPose-L on 20: [70.0, 73.6, 69.3, 68.3, 67.6, 64.6, 68.9]
      ViTPose-L on 40: [71.4, 73.0, 69.5, 68.2, 68.6, 64.2, 69.2]
      ViTPose-L on 60: [70.6, 75.6, 71.3, 69.1, 71.0, 64.5, 70.4]
      ViTPose-L on 80: [73.6, 75.2, 73.2, 70.0, 72.1, 65.6, 71.6]
  VII:
    columns:
      - ResNet-50
      - ResNet-101
      - HRNet-W32
      - HRNet-W48
      - HRFormer-S
      - HRFormer-B
      - ViTPose-B
      - ViTPose-L
      - Average
    rows:
      SiamRPN++: [64.4, 64.8, 66.9, 68.6, 66.4, 66.6, 69.0, 71.2, 67.2]
      STARK: [63.5, 63.7, 65.9, 67.2, 65.3, 65.6, 67.5, 69.5, 66.0]
      SwinTrack: [65.0, 65.2, 67.7, 68.8, 66.7, 66.9, 69.3, 71.4, 67.6]
      ViTTrack: [65.9, 66.0, 68.2, 69.5, 67.6, 67.7, 70.2, 72.2, 68.4]
      ViTPoseTrack-B: [65.3, 65.6, 67.9, 69.1, 66.9, 67.1, 69.7, 71.9, 67.9]
      ViTPoseTrack-L: [65.9, 66.0, 68.3, 69.6, 67.5, 67.6, 70.2, 72.4, 68.4]
      Average: [65.0, 65.2, 67.5, 68.8, 66.7, 66.9, 69.3, 71.4, null]
  VIII:
    columns:
      - ResNet-50
      - ResNet-101
      - HRNet-W32
      - HRNet-W48
      - HRFormer-S
      - HRFormer-B
      - ViTPose-B
      - ViTPose-L
    rows:
      SiamRPN++: [74.0, 73.7, 77.4, 78.5, 75.8, 76.6, 78.1, 80.7]
      STARK: [75.2, 75.0, 78.5, 79.6, 76.8, 77.4, 79.1, 81.4]
      SwinTrack: [75.5, 75.3, 78.8, 79.8, 76.9, 77.5, 79.6, 81.9]
      ViTTrack: [75.7, 75.3, 78.6, 79.8, 77.0, 77.7, 79.4, 81.6]
      ViTPoseTrack-B: [75.7, 75.5, 78.6, 79.8, 77.0, 77.6, 79.7, 82.0]
      ViTPoseTrack-L: [75.7, 75.1, 78.6, 79.6, 76.9, 77.6, 79.6, 81.9]
  IX:
    columns:
      - ResNet-50
      - ResNet-101
      - HRNet-W32
      - HRNet-W48
      - HRFormer-S
      - HRFormer-B
      - ViTPose-B
      - ViTPose-L
    rows:
      SiamRPN++: [61.6, 62.2, 63.9, 65.7, 63.8, 63.7, 66.2, 68.3]
      STARK: [59.8, 59.9, 61.9, 63.1, 61.6, 61.5, 63.6, 65.5]
      SwinTrack: [61.8, 62.1, 64.3, 65.4, 63.8, 63.7, 66.2, 68.1]
      ViTTrack: [62.9, 63.2, 65.3, 66.4, 64.9, 64.8, 67.5, 69.4]
      ViTPoseTrack-B: [62.2, 62.4, 64.8, 65.8, 63.9, 64.0, 66.5, 68.8]
      ViTPoseTrack-L: [63.0, 63.2, 65.3, 66.6, 64.9, 64.8, 67.3, 69.7]
