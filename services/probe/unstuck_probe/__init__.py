"""The probe service, which reads a person's turn and answers it with a round.

service        its two moves
judge          what it asks of a judge
local_judge    the default judge: reader/ reads a turn, and drawer/ draws the lines
llm/           a language model as the judge
render/        the words of a round and of a trace
encoder, onnx_models   the sentence encoder, and downloading and running a model
"""

import os

# Turns are read side by side, so numpy's own threads would only fight them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
