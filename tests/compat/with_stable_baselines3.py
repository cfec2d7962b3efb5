"""Trains DQN on CartPole, on the device that it picks, and opens the result on the CPU"""

import torch
from checks import agrees, on_card
from stable_baselines3 import DQN

REQUIRES = ["stable-baselines3==2.9.2"]

agent = DQN("MlpPolicy", "CartPole-v1", learning_starts=32, seed=0).learn(200)
on_card(agent.policy)
agent.save("agent")
states = torch.randn(8, 4)
agrees(agent.q_net(states.cuda()), DQN.load("agent", device="cpu").q_net(states))
