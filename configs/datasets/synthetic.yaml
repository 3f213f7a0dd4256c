description: Generated clips of walking quadrupeds, not real animals
synthetic: true
skeleton: aptv2
default_split: test
licence: Apache-2.0
