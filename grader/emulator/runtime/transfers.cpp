#include "grader/emulator/runtime/transfers.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/base/text.hpp"
#include "grader/emulator/device/card.hpp"
#include "grader/emulator/device/contents.hpp"
#include "grader/emulator/runtime/graphs/graph_memory.hpp"
#include "grader/emulator/runtime/hazards.hpp"
#include "grader/emulator/runtime/host_arrays.hpp"
#include "grader/emulator/runtime/overlap.hpp"
#include "grader/emulator/runtime/repeats.hpp"
#include "grader/emulator/runtime/symbols.hpp"
#include "grader/emulator/runtime/textures/arrays.hpp"

namespace apod::emulator {
namespace {

// One end of a transfer. The extent's width is in bytes.
struct Box {
  char* start;
  std::size_t pitch;
  std::size_t slice;
  cudaExtent extent;

  std::size_t rows() const { return extent.width == 0 ? 0 : extent.height * extent.depth; }
  char* row(std::size_t at) const { return start + at / extent.height * slice + at % extent.height * pitch; }
  std::size_t span() const { return row(rows() - 1) - start + extent.width; }
};

struct Ends {
  Box to;
  Box from;
};

std::string bytes_name(std::size_t bytes) { return counted(static_cast<std::int64_t>(bytes), "byte"); }

Box box_of(cudaArray_t handle, cudaPitchedPtr memory, cudaPos corner, cudaExtent extent) {
  if (handle != nullptr) {
    const Image& image = arrays().at(handle).image;
    memory = {image.start, image.pitch, image.pitch, image.size[1]};
    corner.x *= image.texel_bytes();
    require(corner.x + extent.width <= image.pitch && corner.y + extent.height <= image.size[1] &&
                corner.z + extent.depth <= image.size[2],
            "the copy reaches outside the array");
  }
  if (extent.height * extent.depth > 1 && memory.pitch < corner.x + extent.width)
    refuse(cudaErrorInvalidPitchValue, "a row is wider than its pitch");
  const std::size_t slice = memory.pitch * memory.ysize;
  return {static_cast<char*>(memory.ptr) + corner.z * slice + corner.y * memory.pitch + corner.x, memory.pitch, slice,
          extent};
}

Ends ends_of(const cudaMemcpy3DParms& copy) {
  cudaExtent extent = copy.extent;
  if (cudaArray_t array = copy.srcArray ? copy.srcArray : copy.dstArray)
    extent.width *= arrays().at(array).image.texel_bytes();
  return {box_of(copy.dstArray, copy.dstPtr, copy.dstPos, extent),
          box_of(copy.srcArray, copy.srcPtr, copy.srcPos, extent)};
}

Box box_of(const cudaMemsetParams& fill) {
  return box_of(nullptr, {fill.dst, fill.pitch}, {}, {fill.width * fill.elementSize, fill.height, 1});
}

void check_box(const char* role, const Box& box, bool must_be_device) {
  const auto fail = [&](const std::string& reason) {
    refuse(cudaErrorInvalidValue, fmt::format("the {} {}", role, reason));
  };
  if (box.start == nullptr) fail("is a null pointer");
  const Region* region = region_at(box.start);
  if (region == nullptr) {
    if (must_be_device) fail("is not device memory\nthe destination comes first, and the direction must match");
    return;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(box.start);
  if (region->holds(address, box.span())) return;
  if (region->released) fail("was freed");
  fail(fmt::format("is {} from byte {} of {}, which has {}", bytes_name(box.span()),
                   with_commas(static_cast<std::int64_t>(address - region->base)),
                   card().name_of(*region, this_call({}).place()), bytes_name(region->bytes)));
}

// Returns how many bytes of the box exist.
std::size_t check_host_array(const char* verb, const Box& box, std::size_t room, const Origin& origin) {
  if (region_at(box.start) != nullptr) return box.span();
  room = std::min(room, host_room_at(box.start));
  if (box.span() <= room) return box.span();
  const char* advice =
      room == sizeof(void*)
          ? "that is the size of a pointer: is there an & before one, or was the array made with sizeof(pointer)?"
          : "sizes are in bytes: was the array made with count * sizeof(element), and is a vector resized?";
  card().report.add({"out_of_bounds", origin.place(),
                     fmt::format("the copy {} {} of a host array that has at most {} from there\n{}", verb,
                                 bytes_name(box.span()), bytes_name(room), advice)});
  return room;
}

void add_touch(std::vector<Touch>& touches, const Box& box, Use use) {
  const Region* region = region_at(box.start);
  if (region == nullptr) return;
  const auto offset = [&](std::size_t row) { return reinterpret_cast<std::uintptr_t>(box.row(row)) - region->base; };
  if (box.span() == box.rows() * box.extent.width)
    return touches.push_back({region->base, use, offset(0), offset(0) + box.span()});
  Footprint rows{{.base = region->base}};
  for (std::size_t row = 0; row < box.rows(); ++row) rows[0][use].bytes.add(offset(row), box.extent.width);
  touches.push_back(touches_of(std::move(rows)).front());
}

void record_transfer(const Work& work, Position& position, std::vector<Touch> touches) {
  check_graph_memory(work.origin, touches);
  repeats().note_writes(touches);
  hazards().record(position, work.origin, std::move(touches));
}

bool lies_on_device(const void* pointer) {
  const Region* region = region_at(pointer);
  return region != nullptr && region->space != Space::pinned;
}

}  // namespace

Region* region_at(const void* pointer) { return card().memory.find(reinterpret_cast<std::uintptr_t>(pointer)); }

Work copy_work(cudaMemcpy3DParms copy, Rooms rooms) {
  if (copy.kind > cudaMemcpyDefault) refuse(cudaErrorInvalidMemcpyDirection, "there is no such direction");
  const auto [to, from] = ends_of(copy);
  Work work{this_call("the copy")};
  if (to.rows() > 0) {
    const bool is_within = copy.kind == cudaMemcpyDeviceToDevice;
    check_box("destination", to, is_within || copy.kind == cudaMemcpyHostToDevice);
    check_box("source", from, is_within || copy.kind == cudaMemcpyDeviceToHost);
    const std::size_t written = check_host_array("writes", to, rooms.to, work.origin);
    const std::size_t read = check_host_array("reads", from, rooms.from, work.origin);
    if (written < to.span() || read < from.span())
      copy.extent.width = to.rows() == 1 && !copy.srcArray && !copy.dstArray ? std::min(written, read) : 0;
  }
  work.parameters = {.type = cudaGraphNodeTypeMemcpy, .memcpy = {.copyParams = copy}};
  return work;
}

Work fill_work(const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4, "an element has 1, 2 or 4 bytes");
  if (const Box box = box_of(fill); box.rows() > 0) check_box("destination", box, true);
  return {this_call("the memset"), {.type = cudaGraphNodeTypeMemset, .memset = fill}};
}

void run_copy(const Work& work, Position& position) {
  const auto [to, from] = ends_of(work.parameters.memcpy.copyParams);
  if (to.rows() == 0) return;
  check_box("destination", to, false);  // a graph may outlive its memory
  check_box("source", from, false);
  for (std::size_t row = 0; row < to.rows(); ++row) copy_bytes(to.row(row), from.row(row), to.extent.width);
  if (lies_on_device(from.start) && !lies_on_device(to.start)) note_addresses_in(to.start, to.extent.width);

  std::vector<Touch> touches;
  add_touch(touches, from, Use::read);
  add_touch(touches, to, Use::write);
  record_transfer(work, position, std::move(touches));
  const auto side = [](const Box& box) { return lies_on_device(box.start) ? "device" : "host"; };
  card().report.count(work.origin.callers.front(), fmt::format("{}_to_{}_bytes", side(from), side(to)),
                      static_cast<double>(to.rows() * to.extent.width));
  const bool is_pinned = region_at(from.start) != nullptr && region_at(to.start) != nullptr;
  if (is_pinned && lies_on_device(from.start) != lies_on_device(to.start))
    overlap().note_copy(position, work.origin.callers.front(), to.rows() * to.extent.width);
}

void run_fill(const Work& work, Position& position) {
  const cudaMemsetParams& fill = work.parameters.memset;
  const Box box = box_of(fill);
  if (box.rows() == 0) return;
  check_box("destination", box, true);
  for (std::size_t row = 0; row < box.rows(); ++row) {
    fill_bytes(box.row(row), static_cast<int>(fill.value), box.extent.width);
    for (std::size_t at = 0; fill.elementSize > 1 && at < fill.width; ++at)
      std::memcpy(box.row(row) + at * fill.elementSize, &fill.value, fill.elementSize);
  }
  std::vector<Touch> touches;
  add_touch(touches, box, Use::write);
  record_transfer(work, position, std::move(touches));
}

bool host_waits_for(const cudaMemcpy3DParms& copy, bool is_async) {
  const auto [to, from] = ends_of(copy);
  const Region* destination = region_at(to.start);
  const Region* source = region_at(from.start);
  if (is_async) return destination == nullptr || (source == nullptr && destination->space == Space::pinned);
  return destination == nullptr || source == nullptr || destination->is_host_accessible() ||
         source->is_host_accessible();
}

}  // namespace apod::emulator
