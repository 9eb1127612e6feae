# Does knowing tic-tac-toe help with its misere form? Compare with init=null:
#   inarow train warm_start.yaml
game: 3x3+misere
init: pretrained:3x3    # or a run folder, or a checkpoint file
steps: 300_000
learner:
  name: dqn
  hidden: [128, 128]    # as in the checkpoint
  learning_rate: 0.02
openings: {share: 0.5, plies: 4}
eval: {every: 30_000}
