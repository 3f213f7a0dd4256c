extends: mmpose-simplebaseline-r50
description: HRNet-W32, trained for AP-10K's 17 keypoints
citation: >-
  Sun et al., Deep High-Resolution Representation Learning for Human Pose Estimation, CVPR 2019
weights:
  file: animal/hrnet/hrnet_w32_ap10k_256x256-18aac840_20211029.pth
  megabytes: 115
settings:
  config: animal_2d_keypoint/topdown_heatmap/ap10k/td-hm_hrnet-w32_8xb64-210e_ap10k-256x256.py
typical_ms: 400
