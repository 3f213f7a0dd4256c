description: SimpleBaseline on ResNet-50, trained for AP-10K's 17 keypoints
kind: pose estimator
loader: faunabench.adapters.mmpose_topdown:TopDown
upstream: mmpose
licence: Apache-2.0 (none stated for the weights)
citation: Xiao et al., Simple Baselines for Human Pose Estimation and Tracking, ECCV 2018
requires: [torch, mmcv, mmengine]
weights:
  repository: https://download.openmmlab.com/mmpose
  file: animal/resnet/res50_ap10k_256x256-35760eb8_20211029.pth
  megabytes: 136
trained_on: [ImageNet, AP-10K]
needs:
  boxes: true
  frames_between: false
  isolated: true
  full_precision: true
  keypoints:
    [L_Eye, R_Eye, Nose, Neck, Root of tail,
     L_Shoulder, L_Elbow, L_F_Paw, R_Shoulder, R_Elbow, R_F_Paw,
     L_Hip, L_Knee, L_B_Paw, R_Hip, R_Knee, R_B_Paw]
settings:
  config: animal_2d_keypoint/topdown_heatmap/ap10k/td-hm_res50_8xb64-210e_ap10k-256x256.py
  visible_from: 0.3
typical_ms: 250
