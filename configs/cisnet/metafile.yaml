# Measured scores are in docs/models.md.
Collections:
  - Name: CISNet
    License: Apache License 2.0
    Metadata:
      Training Data: [CAMO, COD10K]
    Paper:
      Title: A Cross-Level Iterative Subtraction Network for Camouflaged Object Detection
      URL: https://doi.org/10.3390/app14178063
    README: README.md
    Frameworks: [PyTorch]
  - Name: CISNet on DINOv2
    License: The weights are for non-commercial use only, like CAMO (reportedly CC BY-NC-SA 4.0)
    Metadata:
      Training Data: [CAMO, BSDS500]
    README: README.md
    Frameworks: [PyTorch]
Models:
  - Name: cisnet_dinov2-s_search-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-s_search-448.py
    Weights: cisnet_mmseg/weights/small.safetensors
  - Name: cisnet_dinov2-b_search-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-b_search-448.py
    Weights: cisnet_mmseg/weights/base.safetensors
  - Name: cisnet_dinov2-l_search-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-l_search-448.py
    Weights: cisnet_mmseg/weights/large.safetensors
  - Name: cisnet_dinov2-l_from-base-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-l_from-base-448.py
  - Name: cisnet_dinov2-s_camo-518
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-s_camo-518.py
  - Name: cisnet_dinov2-b_camo-644
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-b_camo-644.py
  - Name: cisnet_dinov2-s_cod4040-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-s_cod4040-448.py
  - Name: cisnet_dinov2-b_cod4040-448
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/cisnet_dinov2-b_cod4040-448.py
  - Name: short_full
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_full.py
  - Name: short_no01_no-strips
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_no01_no-strips.py
  - Name: short_no03_adjacent
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_no03_adjacent.py
  - Name: short_no05_square
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_no05_square.py
  - Name: short_no06_no-ega
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_no06_no-ega.py
  - Name: short_no07_one-round
    In Collection: CISNet on DINOv2
    Config: configs/cisnet/short/short_no07_one-round.py
  - Name: cisnet_pvtv2-b0_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b0_704.py
  - Name: cisnet_pvtv2-b1_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b1_704.py
  - Name: cisnet_pvtv2-b2_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b2_704.py
  - Name: cisnet_pvtv2-b3_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b3_704.py
  - Name: cisnet_pvtv2-b4_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b4_704.py
  - Name: cisnet_pvtv2-b5_704
    In Collection: CISNet
    Config: configs/cisnet/cisnet_pvtv2-b5_704.py
  - Name: cisnet_r18_camo-256
    In Collection: CISNet
    Config: configs/cisnet/cisnet_r18_camo-256.py
  - Name: cisnet_no01_no-strips
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no01_no-strips.py
  - Name: cisnet_no02_adjacent_no-strips
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no02_adjacent_no-strips.py
  - Name: cisnet_no03_adjacent
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no03_adjacent.py
  - Name: cisnet_no04_adjacent_square
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no04_adjacent_square.py
  - Name: cisnet_no05_square
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no05_square.py
  - Name: cisnet_no06_no-ega
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no06_no-ega.py
  - Name: cisnet_no07_one-round
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no07_one-round.py
  - Name: cisnet_no08_no-lossnet
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no08_no-lossnet.py
  - Name: cisnet_no09_width-32
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no09_width-32.py
  - Name: cisnet_no10_width-128
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no10_width-128.py
  - Name: cisnet_no11_width-256
    In Collection: CISNet
    Config: configs/cisnet/ablations/cisnet_no11_width-256.py
