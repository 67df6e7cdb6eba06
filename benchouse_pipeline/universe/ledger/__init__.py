"""The facts as they are stored, in the shape that the reference layer rebuilds."""
