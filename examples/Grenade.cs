// The frame loop of a C# game with no daemon. In Unity or Godot, the loop's body is your Update or _Process.
using System;
using Detcord;

static class Grenade {
    static void Main() {
        var eye = new DcVec3(0, 1.7, 10);
        var options = DcDrawOptions.Default;
        options.Camera = DcCamera.LookAt(eye, new DcVec3(0, 1, 0), 60, 16f / 9);

        using (var pack = Pack.Bake())
        using (var match = new LocalMatch(pack))
        using (var drawer = new Drawer()) {
            match.Submit(DcEvent.Play("m67", new DcVec3(0, 0.1, 0)));
            uint mostQuads = 0;
            for (int frame = 0; frame < 144; frame++) {
                match.SetCamera(eye);
                match.Update(1.0 / 144);
                foreach (DcNotice request in match.Requests) {
                    if (request.Kind == DcNoticeKind.BlastFront) {
                        Console.WriteLine("the player loses {0:0}%", 100 * Blast.Falloff(request, eye));
                    }
                }
                match.ClearNotices();

                options.Fraction = match.Fraction;
                DcDrawList list = drawer.Fill(match.World, options);
                // Upload list.VertexList.Data here, and draw each of list.BatchList.
                mostQuads = Math.Max(mostQuads, list.QuadCount);
            }
            Console.WriteLine("up to {0} quads a frame", mostQuads);
        }
    }
}
