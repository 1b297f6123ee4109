# Camouflaged people (the paper's Section 5.1): CamouflageData, split 80/20 by name.
_base_ = ["../cisnet/cisnet_pvtv2-b2_704.py"]

train_dataloader = dict(dataset=dict(sets=["CamouflageData"]))
test_dataloader = dict(dataset=dict(sets=["CamouflageData"]))
test_evaluator = dict(measures=["S", "meanE", "wF", "MAE", "maxF", "adpF"])
