"""Labelled synthetic frames in which nothing but the waveform tells the classes apart."""

from fastent.simulate._digital import DIGITAL_CLASSES, digital
from fastent.simulate._frames import Simulation
from fastent.simulate._radar import RADAR_CLASSES, radar

__all__ = ["DIGITAL_CLASSES", "RADAR_CLASSES", "Simulation", "digital", "radar"]
