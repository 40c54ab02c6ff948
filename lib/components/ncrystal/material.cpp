#include "lib/components/ncrystal/material.hpp"

#include "lib/components/ncrystal/session.hpp"
#include "lib/data/text.hpp"

namespace psim::ncrystal {
namespace {

Element element_of(ncrystal_atomdata_t atom) {
  Element element;
  unsigned parts = 0, protons = 0, nucleons = 0;
  const char *label = nullptr, *description = nullptr;
  ncrystal_atomdata_getfields(atom, &label, &description, &element.mass, &element.sigma_inc,
                              &element.scattering_length, &element.sigma_abs, &parts, &protons, &nucleons);
  return element;
}

double incoherent_cross_section(ncrystal_info_t info) {
  double sum = 0;
  for (unsigned i = 0; i < ncrystal_info_ncomponents(info); ++i) {
    unsigned index = 0;
    double fraction = 0;
    ncrystal_info_getcomponent(info, i, &index, &fraction);
    const Owned atom(ncrystal_create_component_atomdata(info, i));
    sum += fraction * element_of(atom.get()).sigma_inc;
  }
  return sum;
}

Family read_family(ncrystal_info_t info, int index) {
  Family family;
  std::array<int, 3> first{};
  ncrystal_info_gethkl(info, index, &first.at(0), &first.at(1), &first.at(2), &family.multiplicity,
                       &family.spacing, &family.f_squared);
  // NCrystal lists one of each pair, or starts with (0 0 0) if it cannot.
  const int pairs = family.multiplicity / 2;
  std::vector<int> h(pairs), k(pairs), l(pairs);
  ncrystal_info_gethkl_allindices(info, index, h.data(), k.data(), l.data());
  if (h[0] == 0 && k[0] == 0 && l[0] == 0) return family;
  for (int i = 0; i < pairs; ++i) {
    family.hkl.push_back({h[i], k[i], l[i]});
    family.hkl.push_back({-h[i], -k[i], -l[i]});
  }
  return family;
}

}  // namespace

Element element_of(ncrystal_info_t info, unsigned atom) {
  return element_of(Owned(ncrystal_create_atomdata(info, atom)).get());
}

Element find_element(const Arguments& arguments, std::string_view parameter, const std::string& symbol) {
  const Session session(arguments, parameter);
  const Owned owned(ncrystal_create_atomdata_fromdbstr(symbol.c_str()));
  ncrystal_atomdata_t atom = owned.get();
  if (ncrystal_valid(&atom) == 0) {
    arguments.refuse(parameter, "NCrystal has no data for an element " + quoted_word(symbol) +
                                    ". Give each atom's in _atom_site_type_symbol.");
  }
  return element_of(atom);
}

std::vector<Element> find_isotopes(const Arguments& arguments, std::string_view parameter, int protons) {
  const Session session(arguments, parameter);
  std::vector<Element> isotopes;
  for (int nucleons = protons; nucleons <= 3 * protons; ++nucleons) {
    const Owned owned(ncrystal_create_atomdata_fromdb(protons, nucleons));
    if (ncrystal_atomdata_t atom = owned.get(); ncrystal_valid(&atom) != 0)
      isotopes.push_back(element_of(atom));
  }
  return isotopes;
}

Material read_material(const Arguments& arguments, std::string_view parameter) {
  const Session session(arguments, parameter);
  const Owned owned = session.create(ncrystal_create_info);
  const ncrystal_info_t info = owned.get();
  if (ncrystal_info_nphases(info) != 0) {
    arguments.refuse(parameter, "this material has several phases. Name one, or use NCrystal_sample.");
  }
  Material material;
  auto& [a, b, c] = material.lengths;
  auto& [alpha, beta, gamma] = material.angles;
  unsigned space_group = 0, atoms = 0;
  if (ncrystal_info_getstructure(info, &space_group, &a, &b, &c, &alpha, &beta, &gamma, &material.cell_volume,
                                 &atoms) == 0) {
    arguments.refuse(parameter, "this material is no crystal. Use NCrystal_sample for it.");
  }
  material.atoms = static_cast<int>(atoms);
  material.number_density = ncrystal_info_getnumberdensity(info);
  material.sigma_abs = ncrystal_info_getxsectabsorption(info);
  material.sigma_inc = incoherent_cross_section(info);
  const int families = ncrystal_info_nhkl(info);
  for (int i = 0; i < families; ++i) material.families.push_back(read_family(info, i));
  session.refuse_on_error();
  return material;
}

}  // namespace psim::ncrystal
