"""Small trees that several test files share."""

import grandma_lib as gl

CALLED = gl.read_tree("(ROOT (S (VP (VB eat)) (, ,) (NP-VOC (NN grandma))))")
EATEN = gl.read_tree("(ROOT (S (VP (VB eat) (NP (NN grandma)))))")
RISKY = gl.read_tree("(S (NN <b>) (CC &) (NN $5_or$) (, ,) (NN ]))")
GOLD = (
    "( (S (NP-SBJ-1 (NNS Dogs)) (VP (VBP run) (PRT (RP up)) (S (NP (-NONE- *-1))) (, ,) "
    "(PP-LOC=2 (IN at) (NP (NP (NN night))))) (. .)) )"
)
