"""`planner`: Q-learning, with exact targets wherever a short search on its found rules has them."""
