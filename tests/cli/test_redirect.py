"""The redirect by itself, which needs no simulator and so runs on every release of torch."""

from support import python


def test_the_redirect_and_its_undo_with_only_a_renamed_backend():
    result = python(
        """
        import torch
        torch.utils.rename_privateuse1_backend("musa")
        from torchada.patches import changes, device, tensor

        graph = 'graph():\\n %d : Device = prim::Constant[value="cuda:1"]()\\n return (%d)'
        def show():
            in_script = torch._C._jit_interpret_graph(torch._C.parse_ir(graph), ())
            print(torch.device("cuda"), torch.device("cuda", 0), in_script)

        made = changes.Changes()
        device.redirect(made)
        tensor.tensor_methods(made)
        assert not torch.ones(1).is_cuda
        show()
        made.undo()
        show()
        """
    )
    assert result.stdout.splitlines() == ["musa musa:0 musa:1", "cuda cuda:0 cuda:1"]
