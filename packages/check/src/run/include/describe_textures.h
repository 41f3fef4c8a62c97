#ifdef __CUDACC__
  kerngrad::harness::describe_again = [](kerngrad::harness::Sampled& texture) {
    kerngrad::harness::must(kerngrad::describe_texture((kerngrad::Texture*)&texture, texture.object, (const float*)texture.texels));
  };
#endif
