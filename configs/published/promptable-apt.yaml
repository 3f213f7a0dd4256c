source: Promptable Animal Pose Tracking Across Species, ECCV 2026 Workshop on CV4Ecology
protocol: >-
  APTv2's easy clips and TigDog at 224×224, prompted on the first frame. The unsupervised rows
  on APTv2 use the true boxes unless a column says otherwise
training: >-
  None for the unsupervised route; APTv2 for the supervised one; COCO and then APTv2 for the pose
  estimators; their own tracking data for the point trackers
tables:
  "1":
    columns: ["APTv2 pck@0.1img", "APTv2 pck@0.05img", "TigDog pck@0.1img", "TigDog pck@0.05img"]
    rows:
      BioCLIP: [42.9, 21.9, 22.7, 11.8]
      DINOv3 last: [67.9, 42.4, 50.8, 29.3]
      DINOv3 all: [69.4, 43.9, 51.3, 29.6]
      CleanDIFT: [82.6, 60.6, 72.4, 51.4]
      CleanDIFT with species: [84.0, 61.9, 75.1, 53.5]
      Hyperfeatures: [85.1, 68.6, 81.3, 67.4]
      Hyperfeatures with species: [86.6, 70.5, 83.0, 69.7]
  "2":
    columns: ["pck@0.1img", "pck@0.05img"]
    rows:
      AllTracker: [88.6, 74.5]
      CoTracker3: [87.1, 74.5]
      TAPIR: [84.1, 70.1]
      BootsTAPIR: [85.6, 72.3]
      Hyperfeatures with species: [86.6, 70.5]
  "3":
    columns:
      - DINOv3 last
      - DINOv3 all
      - CleanDIFT
      - CleanDIFT with species
      - Hyperfeatures
      - Hyperfeatures with species
    rows:
      head: [51.8, 53.1, 69.2, 71.3, 85.7, 88.2]
      central: [49.3, 51.1, 71.4, 72.4, 75.5, 76.7]
      limb: [46.0, 47.3, 60.1, 60.8, 65.8, 67.2]
  "4":
    columns:
      - DINOv3 last
      - DINOv3 all
      - CleanDIFT
      - CleanDIFT with species
      - Hyperfeatures
      - Hyperfeatures with species
    rows:
      giraffe: [53.4, 56.3, 76.7, 77.8, 80.7, 83.1]
      zebra: [55.9, 58.0, 75.1, 76.0, 81.4, 82.4]
      cow: [52.5, 54.6, 73.5, 73.8, 79.3, 79.8]
      fox: [34.8, 35.7, 50.3, 51.9, 61.6, 62.2]
      chimpanzee: [33.7, 33.7, 47.9, 50.6, 58.0, 61.1]
      gorilla: [27.7, 27.2, 48.5, 50.7, 56.5, 60.3]
      Spread across species: [7.19, 8.21, 8.34, 7.99, 6.81, 6.30]
  "5":
    columns:
      - pck@0.1img uncorrected
      - pck@0.1img corrected
      - pck@0.05img uncorrected
      - pck@0.05img corrected
    rows:
      BioCLIP: [28.5, 42.9, 15.5, 21.9]
      DINOv3 last: [64.6, 67.9, 40.4, 42.4]
      DINOv3 all: [66.6, 69.4, 42.1, 43.9]
      CleanDIFT: [80.3, 82.6, 59.0, 60.6]
      CleanDIFT with species: [82.2, 84.0, 60.6, 61.9]
      Hyperfeatures: [83.8, 85.1, 67.7, 68.6]
      Hyperfeatures with species: [85.6, 86.6, 69.9, 70.5]
  "6":
    columns: ["pck@0.1img", "pck@0.05img"]
    rows:
      SimpleBaseline ResNet-50: [98.2, 94.1]
      SimpleBaseline ResNet-101: [98.0, 94.0]
      HRFormer-S: [98.2, 94.4]
      HRFormer-B: [98.3, 94.5]
      HRNet-W32: [98.4, 94.8]
      HRNet-W48: [98.5, 95.2]
      Supervised DINOv3: [91.8, 74.0]
      Supervised Hyperfeatures: [99.1, 94.7]
  "7":
    columns: [Canidae, Felidae, Hominidae, Cercopithecidae, Ursidae, Bovidae]
    rows:
      Without Canidae: [51.4, 96.9, 95.3, 95.9, 97.6, 97.2]
      Without Felidae: [80.7, 55.8, 94.1, 95.1, 96.9, 96.6]
      Without Hominidae: [80.4, 96.3, 41.9, 94.8, 96.8, 96.2]
      Without Cercopithecidae: [80.9, 96.1, 94.2, 45.5, 96.6, 96.0]
      Without Ursidae: [82.1, 96.4, 94.4, 95.2, 54.9, 96.3]
      Without Bovidae: [77.7, 95.2, 93.5, 94.5, 95.9, 55.8]
      Average seen: [80.4, 96.2, 94.3, 95.1, 96.8, 96.5]
      Seen less unseen: [29.0, 40.4, 52.4, 49.6, 41.9, 40.7]
      Training-free: [67.1, 70.4, 61.6, 65.2, 68.8, 76.6]
  "A2":
    columns:
      - DINOv3 last
      - DINOv3 all
      - CleanDIFT
      - CleanDIFT with species
      - Hyperfeatures
      - Hyperfeatures with species
    rows:
      left_eye: [52.4, 53.7, 70.8, 73.1, 86.7, 89.2]
      right_eye: [52.8, 54.0, 70.4, 72.8, 85.9, 88.5]
      nose: [50.2, 51.7, 66.3, 67.9, 84.6, 86.8]
      Average of head: [51.8, 53.1, 69.2, 71.3, 85.7, 88.2]
      neck: [48.7, 49.8, 72.2, 73.2, 76.7, 78.0]
      tail_root: [55.3, 57.1, 73.4, 74.0, 80.2, 80.6]
      left_shoulder: [46.3, 47.7, 70.3, 71.8, 73.7, 75.4]
      right_shoulder: [46.2, 47.9, 69.0, 70.4, 72.9, 74.5]
      left_hip: [49.2, 51.9, 71.8, 72.6, 74.3, 75.9]
      right_hip: [50.0, 52.3, 71.6, 72.6, 74.9, 76.0]
      Average of central: [49.3, 51.1, 71.4, 72.4, 75.5, 76.7]
      left_elbow: [42.9, 44.1, 60.8, 62.1, 66.0, 68.5]
      right_elbow: [42.8, 43.8, 61.0, 61.8, 66.3, 68.2]
      left_knee: [46.9, 49.4, 63.5, 64.5, 68.8, 70.1]
      right_knee: [46.6, 48.8, 63.8, 65.0, 68.7, 70.9]
      left_front_paw: [44.3, 45.0, 55.6, 56.0, 61.8, 62.7]
      right_front_paw: [44.4, 45.0, 54.7, 55.2, 61.5, 62.4]
      left_back_paw: [49.5, 50.4, 59.6, 60.4, 65.6, 66.6]
      right_back_paw: [50.2, 52.2, 61.6, 61.6, 67.3, 68.3]
      Average of limb: [46.0, 47.3, 60.1, 60.8, 65.8, 67.2]
  "A3":
    columns:
      - DINOv3 last
      - DINOv3 all
      - CleanDIFT
      - CleanDIFT with species
      - Hyperfeatures
      - Hyperfeatures with species
    rows:
      deer: [40.2, 43.6, 62.2, 63.0, 71.3, 72.8]
      dog: [37.1, 37.1, 56.6, 58.3, 70.0, 71.2]
      fox: [34.8, 35.7, 50.3, 51.9, 61.6, 62.2]
      wolf: [40.3, 39.5, 57.1, 59.8, 68.7, 69.5]
      cat: [43.6, 45.0, 62.1, 62.9, 71.8, 73.5]
      tiger: [41.0, 43.7, 59.7, 61.2, 68.4, 70.6]
      lion: [40.3, 44.2, 59.9, 59.3, 68.6, 69.5]
      cheetah: [36.6, 39.2, 56.6, 56.1, 66.1, 67.4]
      horse: [38.8, 38.9, 63.6, 65.6, 72.8, 74.6]
      zebra: [55.9, 58.0, 75.1, 76.0, 81.4, 82.4]
      rabbit: [39.3, 41.1, 53.0, 54.7, 63.1, 63.9]
      pig: [46.9, 49.1, 64.4, 65.5, 71.1, 72.4]
      chimpanzee: [33.7, 33.7, 47.9, 50.6, 58.0, 61.1]
      orangutan: [34.2, 35.2, 51.0, 52.9, 59.2, 63.4]
      gorilla: [27.7, 27.2, 48.5, 50.7, 56.5, 60.3]
      monkey: [39.1, 40.0, 56.9, 58.6, 65.5, 67.5]
      spider monkey: [41.5, 41.6, 53.5, 55.2, 61.9, 64.4]
      night monkey: [39.7, 39.5, 54.0, 54.4, 61.1, 64.3]
      elephant: [51.2, 55.6, 75.1, 74.0, 75.3, 77.3]
      hippo: [53.0, 55.3, 72.4, 74.6, 77.2, 78.7]
      raccoon: [42.0, 43.5, 58.0, 58.8, 67.0, 69.7]
      rhino: [49.8, 52.1, 65.9, 67.9, 75.0, 75.6]
      giraffe: [53.4, 56.3, 76.7, 77.8, 80.7, 83.1]
      panda: [43.0, 41.7, 58.2, 60.1, 65.8, 71.8]
      black bear: [37.8, 38.8, 54.7, 56.5, 60.4, 62.5]
      polar bear: [44.9, 48.8, 63.0, 64.9, 71.3, 73.4]
      antelope: [50.1, 53.5, 72.7, 73.2, 77.5, 77.9]
      buffalo: [56.5, 60.7, 68.3, 69.1, 71.5, 73.9]
      cow: [52.5, 54.6, 73.5, 73.8, 79.3, 79.8]
      sheep: [39.1, 39.6, 63.5, 64.3, 70.9, 72.2]
      Spread across species: [7.19, 8.21, 8.34, 7.99, 6.81, 6.30]
  "A4":
    columns: ["pck@0.1img", "pck@0.05img"]
    rows:
      Neck to tail root: [92.9, 77.7]
      Right elbow to right front paw: [81.8, 62.9]
