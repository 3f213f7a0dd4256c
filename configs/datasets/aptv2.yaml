description: 2,749 clips of about 15 frames, of 30 species, with 17 keypoints and identities
skeleton: aptv2
licence: No licence is stated for the data, whose frames are from YouTube
citation: >-
  APTv2: Benchmarking Animal Pose Estimation and Tracking with a Large-scale Dataset and Beyond
  (https://github.com/ViTAE-Transformer/APTv2)
default_split: test-easy
by_hand: >-
  In a browser, download APTv2.zip from https://1drv.ms/f/s!AimBgYV7JjTlgckmLjVg2Z7B3DZXeQ?e=cHUoj9
  and unpack it there, which gives APTv2/annotations/ and APTv2/data/.
# The table says 41,235 frames. The paper's text, and the files, have 41,179.
published:
  {species: 30, families: 15, frames: 41235, keypoints: 17, sequences: 2749, instances: 84611, backgrounds: 10}
