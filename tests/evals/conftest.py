from tests.support.evals import desk as desk
