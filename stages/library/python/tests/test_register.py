import importlib.util
import sys
import unittest

import apod
import numpy as np


def sheet(seed):
    x, y = np.random.default_rng(seed).uniform(-1, 1, (2, 3000))
    return np.column_stack([x, y, 0.3 * np.sin(3 * x + y * y) * np.cos(2 * y + 1) + 0.1 * x * y])


def turn(angle):
    c, s = np.cos(angle), np.sin(angle)
    return np.array([[c, -s, 0, 0.1], [s, c, 0, -0.05], [0, 0, 1, 0], [0, 0, 0, 1]])


def source_for(points, pose):
    return (points - pose[:3, 3]) @ pose[:3, :3]


class Register(unittest.TestCase):
    def test_takes_any_layout_and_leaves_out_gaps(self):
        source = np.vstack([source_for(sheet(1), turn(0.2)), np.zeros((500, 3)), [[np.nan, 0, 0]]])
        found = apod.register(np.asfortranarray(source, np.float32), sheet(2)[::-1])
        self.assertTrue(found, found.message)
        np.testing.assert_allclose(found.transform, turn(0.2), atol=3e-3)
        self.assertGreater(found.fitness, 0.95)
        self.assertGreater(np.linalg.eigvalsh(found.covariance).min(), 0)
        self.assertNotIn("torch", sys.modules)

    def test_starts_from_anywhere_or_from_a_guess(self):
        source = source_for(sheet(1), turn(2.5))
        for options in ({"global_search": True}, {"initial": turn(2.45)[:3]}):
            found = apod.register(source, sheet(2), **options)
            self.assertTrue(found.converged, found.message)
            np.testing.assert_allclose(found.transform, turn(2.5), atol=3e-3)

    def test_says_when_there_is_no_pose(self):
        found = apod.register(sheet(1) * [1, 0, 1], sheet(2) * [1, 0, 1])
        self.assertFalse(found)
        self.assertEqual((found.ending, found.covariance), ("undetermined", None))

    def test_names_what_is_wrong(self):
        for words, source, options in (
            ("a point in each row", sheet(1).T, {}),
            ("no points", np.empty((0, 3)), {}),
            ("method must be", sheet(1), {"method": "gicp"}),
            ("share to keep", sheet(1), {"keep": 2}),
            ("no initial pose", sheet(1), {"initial": np.eye(4), "global_search": True}),
        ):
            with self.assertRaisesRegex(ValueError, words):
                apod.register(source, sheet(2), **options)
        with self.assertRaises(TypeError):
            apod.register(sheet(1).astype(complex), sheet(2))


@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
class Tensors(unittest.TestCase):
    def test_come_back_as_tensors(self):
        import torch

        source = torch.tensor(source_for(sheet(1), turn(0.2)), dtype=torch.float32, requires_grad=True)
        found = apod.register(source, torch.tensor(sheet(2)), initial=torch.eye(4))
        torch.testing.assert_close(found.transform, torch.tensor(turn(0.2)), atol=3e-3, rtol=0)
        self.assertIsInstance(found.covariance, torch.Tensor)

    def test_stay_on_their_card(self):
        import torch

        if not torch.cuda.is_available():
            self.skipTest("needs a GPU")
        source = torch.tensor(source_for(sheet(1), turn(2)), device="cuda")
        found = apod.register(source, torch.tensor(sheet(2), device="cuda"), global_search=True)
        self.assertTrue(found, found.message)
        torch.testing.assert_close(found.transform, torch.tensor(turn(2), device="cuda"), atol=3e-3, rtol=0)
        self.assertEqual(found.covariance.device, source.device)


if __name__ == "__main__":
    unittest.main()
