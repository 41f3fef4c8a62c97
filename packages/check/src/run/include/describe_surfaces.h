  kerngrad::harness::describe_as_users_do = [](kerngrad::harness::Stored& surface) {
#ifdef __CUDACC__
    kerngrad::harness::must(kerngrad::describe_surface((kerngrad::Surface*)&surface, surface.object));
#else
    kerngrad::identify((kerngrad::Surface*)&surface, surface.texels);
#endif
  };
