description: 2,400 clips of 15 frames, of 30 species; APTv2 extends it
skeleton: aptv2
licence: MIT; the frames are from YouTube
citation: >-
  Yang, Yang, Xu, Zhang, Lan and Tao, APT-36K: A Large-scale Benchmark for Animal Pose Estimation
  and Tracking, NeurIPS 2022
by_hand: >-
  In a browser, download the pictures from https://1drv.ms/u/s!AimBgYV7JjTlgcZ9zLyl5KnM3dKMgg?e=uaaLz5
  and the labels from https://1drv.ms/u/s!AimBgYV7JjTlgTuYdjjtYON3sxEZ?e=5deTDn and unpack them there,
  so that apt36k_annotations.json lies beside the folders 1deer, 2dog and so on.
published:
  {species: 30, families: 15, frames: 36000, keypoints: 17, sequences: 2400, instances: 53006, backgrounds: 10}
