description: Shots of horses and tigers, with 19 keypoints on every frame
skeleton: tigdog
licence: See its page for the terms
citation: TigDog, by the CALVIN group (http://calvin-vision.net/datasets/tigdog/)
by_hand: >-
  In a browser, download version 2.0, with the frames, ranges and landmarks of horses and tigers, from
  http://calvin-vision.net/datasets/tigdog/ and unpack it there, so that behaviorDiscovery2.0/ holds
  horse/, tiger/, ranges/ and landmarks/.
