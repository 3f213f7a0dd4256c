url: https://mmpose.readthedocs.io/en/latest/installation.html
packages: [mmpose]
landmark: apis/inference.py
# mmdet 3.2 refuses mmcv 2.2, and the compiled mmcv 2.1 is tied to this torch and to numpy 1.
environment:
  gigabytes: 2
  conda:
    - python=3.10
    - pytorch=2.1.2
    - torchvision=0.16.1
    - mmcv=2.1.0
    - mmengine=0.10.7
    - numpy=1.26.4
    - setuptools=79
    - pip
  pip:
    - numpy<2
    - mmdet==3.2.0
    - opencv-python-headless==4.10.0.84
    - xtcocotools
    - scipy
    - json_tricks
    - munkres
  # The lists above hold what its 2D models need.
  pip_without_dependencies: [mmpose==1.3.2]
