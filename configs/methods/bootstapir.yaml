extends: tapir
description: BootsTAPIR v2, a larger TAPIR that went on to train on real video
citation: "Doersch et al., BootsTAP: Bootstrapped Training for Tracking-Any-Point, ACCV 2024"
weights: {file: bootstap/bootstapir_checkpoint_v2.pt, megabytes: 219}
trained_on: [Kubric, unlabelled real video]
settings: {pyramid_level: 1, extra_convs: true}
typical_ms: 250
