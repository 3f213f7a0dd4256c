description: Real clips of bears, camels, cows, dogs and horses, labelled about every fifth frame
skeleton: badja
licence: Labels MIT; frames under the terms of DAVIS, which include non-commercial ones
citation: >-
  Labels from Biggs, Roddick, Fitzgibbon and Cipolla, Creatures Great and SMAL, ACCV 2018;
  frames from DAVIS (Perazzi et al. 2016, Pont-Tuset et al. 2017)
downloads:
  - url: https://raw.githubusercontent.com/benjiebob/BADJA/bc8be92afc003a8e6985d2c2e19cf0f2401caa51/joint_annotations/{clip}.json
    into: joint_annotations
    clips: [bear, camel, cows, dog, dog-agility, horsejump-high, horsejump-low, impala0, rs_dog]
  - url: https://data.vision.ee.ethz.ch/csergi/share/davis/DAVIS-2017-trainval-Full-Resolution.zip
    unpack:
      - DAVIS/JPEGImages/Full-Resolution/{clip}/
      - DAVIS/Annotations/Full-Resolution/{clip}/
    clips: &davis [bear, camel, cows, dog, dog-agility, horsejump-high, horsejump-low]
by_hand: >-
  Two more clips (impala0 and rs_dog) are optional and have no direct link. To add them, unpack
  "Extra Videos" from https://github.com/benjiebob/BADJA as the folder extra_videos there.
splits:
  davis: *davis
  # Settings of the project's own methods are chosen on `tuning`, and never on `untouched`.
  tuning: [bear, dog, horsejump-low]
  untouched: [camel, cows, dog-agility, horsejump-high]
species:
  bear: bear
  camel: camel
  cat_jump: cat
  cows: cow
  dog: dog
  dog-agility: dog
  horsejump-high: horse
  horsejump-low: horse
  impala0: impala
  rs_dog: dog
  tiger: tiger
