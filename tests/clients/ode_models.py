"""Small models whose answers are known, as text and as SBML."""

import numpy as np

CHAIN = "// µM, in the café\nPX -> PY; k*PX\nPX = 1; PY = 0; k = 0.5\n"

CHAIN_SBML = """<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4">
  <model id="chain" name="µM, in the café">
    <listOfCompartments><compartment id="cell" size="1"/></listOfCompartments>
    <listOfSpecies>
      <species id="PY" compartment="cell" initialConcentration="0"/>
      <species id="PX" compartment="cell" initialConcentration="1"/>
    </listOfSpecies>
    <listOfParameters><parameter id="k" value="0.5"/></listOfParameters>
    <listOfReactions>
      <reaction id="turn" reversible="false">
        <listOfReactants><speciesReference species="PX"/></listOfReactants>
        <listOfProducts><speciesReference species="PY"/></listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML"><apply><times/><ci>k</ci><ci>PX</ci></apply></math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
"""

DRAWN_CHAIN = CHAIN.replace("k = 0.5", "k = uniform(0.2, 0.8)")

# x = 1 / (1 - k t), which is infinite at t = 1 / k.
BLOWS_UP = "x' = k*x^2\nx = 1; k = 0.1\n"

# How editors save a text. Windows-1252 has both of the letters in CHAIN's comment.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]


def saved_on_windows(text, encoding):
    return text.replace("\n", "\r\n").encode(encoding)


def chain_at(times, k=0.5):
    """PX and PY, along the last axis."""
    left = np.exp(-np.multiply.outer(k, times))
    return np.stack([left, 1 - left], axis=-1)
