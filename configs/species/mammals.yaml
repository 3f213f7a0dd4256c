# Families follow AP-10K and APTv2, so that scores compare with theirs. Both put the monkeys of the
# Americas in Cercopithecidae, which zoologists do not.
families:
  Bovidae: [antelope, argali sheep, bison, buffalo, cow, goat, impala, sheep]
  Camelidae: [camel]
  Canidae: [arctic fox, dog, fox, wolf]
  Castoridae: [beaver]
  Cercopithecidae: [howler monkey, macaque, monkey, night monkey, spider monkey, uakari]
  Cervidae: [deer, moose]
  Cricetidae: [hamster]
  Elephantidae: [elephant]
  Equidae: [horse, zebra]
  Felidae: [bobcat, cat, cheetah, jaguar, king cheetah, leopard, lion, panther, snow leopard, tiger]
  Giraffidae: [giraffe]
  Hippopotamidae: [hippo]
  Hominidae: [chimpanzee, gorilla, orangutan]
  Leporidae: [rabbit]
  Mephitidae: [skunk]
  Muridae: [mouse, rat]
  Mustelidae: [otter, weasel]
  Procyonidae: [raccoon]
  Rhinocerotidae: [rhino]
  Sciuridae: [marmot, squirrel]
  Suidae: [pig]
  Talpidae: [mole]
  Ursidae: [bear, black bear, brown bear, panda, polar bear]
  Vespertilionidae: [bat]
# Other names, and the misspellings in APT-36K.
synonyms:
  alouatta: howler monkey
  hippopotamus: hippo
  hourse: horse
  howling monkey: howler monkey
  noisy night monkey: night monkey
  raccon: raccoon
  rhinoceros: rhino
