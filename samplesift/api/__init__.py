"""The Python interface, in scikit-learn's conventions. `samplesift` exports its public names."""
