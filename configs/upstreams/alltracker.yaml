url: https://github.com/aharley/alltracker
packages: [nets, utils]
landmark: alltracker.py
