extends: mmpose-hrnet-w32
description: HRNet-W48, trained for AP-10K's 17 keypoints
weights:
  file: animal/hrnet/hrnet_w48_ap10k_256x256-d95ab412_20211029.pth
  megabytes: 255
settings:
  config: animal_2d_keypoint/topdown_heatmap/ap10k/td-hm_hrnet-w48_8xb64-210e_ap10k-256x256.py
typical_ms: 700
